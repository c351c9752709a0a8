import { whole } from "../../../base/i18n/catalogue";
import { splitPath } from "../../../base/i18n/format";
import type { FileChange } from "../../../host/generated";
import styles from "./changes.module.css";
import { text } from "./messages";

export function totals(files: FileChange[]): { added: number; removed: number } {
  return {
    added: files.reduce((sum, file) => sum + file.added, 0),
    removed: files.reduce((sum, file) => sum + file.removed, 0),
  };
}

export function LineCounts({ added, removed }: { added: number; removed: number }) {
  if (added + removed === 0) return null;
  return (
    <span className={styles.counts}>
      {added > 0 && <span className={styles.added}>+{whole(added)}</span>}
      {removed > 0 && <span className={styles.removed}>−{whole(removed)}</span>}
    </span>
  );
}

/** A changed file on one line: status, name, folder and line counts. */
export function FileLabel({ file }: { file: FileChange }) {
  const { folder, name } = splitPath(file.path);
  const { letter, word } = text.statuses[file.status];
  return (
    <span className={styles.label}>
      <span className={styles.status} data-status={file.status} role="img" aria-label={word}>
        {letter}
      </span>
      <span className={styles.name}>
        <bdi>{name}</bdi>
        <bdi>{folder}</bdi>
      </span>
      {file.binary ? (
        <span className={styles.counts}>{text.binary}</span>
      ) : (
        <LineCounts {...file} />
      )}
    </span>
  );
}
