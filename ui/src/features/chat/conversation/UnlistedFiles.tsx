import type { Receipt, RelPath } from "../../../host/generated";
import { text } from "./messages";
import styles from "./receipt.module.css";

const MAX_NAMED = 8;

/** The files that a turn changed and no review shows, and whether Undo brings them back. */
export function UnlistedFiles({ receipt }: { receipt: Receipt }) {
  return (
    <>
      <Named lead={text.ignored} paths={receipt.ignored} />
      <Named lead={text.notKept} paths={receipt.notKept} isLost />
    </>
  );
}

function Named({ lead, paths, isLost }: { lead: string; paths: RelPath[]; isLost?: boolean }) {
  if (paths.length === 0) return null;
  return (
    <p className={styles.unlisted} data-lost={isLost}>
      <span>{lead}</span>
      {paths.slice(0, MAX_NAMED).map((path) => (
        <code key={path}>{path}</code>
      ))}
      {paths.length > MAX_NAMED && (
        <span title={paths.slice(MAX_NAMED, 100).join("\n")}>
          {text.moreFiles(paths.length - MAX_NAMED)}
        </span>
      )}
    </p>
  );
}
