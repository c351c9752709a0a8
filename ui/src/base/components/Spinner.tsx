import { useEffect, useState } from "react";
import styles from "./feedback.module.css";

export function Spinner() {
  return <span className={styles.spinner} aria-hidden />;
}

const UNNOTICED_MS = 300;

/** Fills a pane that waits. It shows late: a short wait must not flash, or pay for the spinning. */
export function Loading({ label }: { label: string }) {
  const [noticed, setNoticed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setNoticed(true), UNNOTICED_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <div className={styles.loading} role="status">
      {noticed && <Spinner />}
      {noticed && label}
    </div>
  );
}
