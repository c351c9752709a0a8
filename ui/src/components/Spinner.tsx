import styles from "./feedback.module.css";

export function Spinner() {
  return <span className={styles.spinner} aria-hidden />;
}

/** Fills a pane that waits. It fades in late, so that a short wait does not flash. */
export function Loading({ label }: { label: string }) {
  return (
    <div className={styles.loading} role="status">
      <Spinner />
      {label}
    </div>
  );
}
