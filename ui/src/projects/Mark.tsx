/** A semaphore signal at clear. */
export function Mark() {
  return (
    <svg width="48" height="48" viewBox="0 0 48 48" aria-hidden="true">
      <rect width="48" height="48" rx="12" fill="var(--accent)" />
      <path
        d="M18 22v16M12 38h12"
        stroke="var(--on-accent)"
        strokeWidth="3"
        strokeLinecap="round"
      />
      <path d="M18 22 35 13" stroke="var(--on-accent)" strokeWidth="7" strokeLinecap="round" />
      <circle cx="18" cy="22" r="2" fill="var(--accent)" />
    </svg>
  );
}
