import type { Skipped } from "../../../host/generated";
import styles from "./changes.module.css";
import { text } from "./messages";

export function SkippedFiles({ skipped }: { skipped: Skipped[] }) {
  if (skipped.length === 0) return null;
  return (
    <details className={styles.skipped}>
      <summary>{text.skipped(skipped.length)}</summary>
      <ul>
        {skipped.map(({ path, reason }) => (
          <li key={path}>
            <bdi>{path}</bdi> <span>{text.reasons[reason]}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
