import type { InWorkspace } from "../app/parts";
import { VirtualRows } from "../components/VirtualRows";
import type { FileChange } from "../protocol/generated";
import { showReview, useReading } from "../review/jump";
import { GroupRow, GroupToggle } from "../specs/IntentRows";
import { useIntent } from "../specs/intent";
import styles from "./changes.module.css";
import { FileLabel, LineCounts, totals } from "./FileLabel";
import { text } from "./messages";
import { WithChanges } from "./WithChanges";

export function ChangesPane({ workspace }: InWorkspace) {
  return (
    <WithChanges workspace={workspace}>
      {({ files }) => <Files workspace={workspace} files={files} />}
    </WithChanges>
  );
}

function Files({ workspace, files }: InWorkspace & { files: FileChange[] }) {
  const reading = useReading(workspace.id);
  const { rows } = useIntent(workspace.id, files);
  const at = rows.findIndex((row) => row.key === reading);
  return (
    <>
      <p className={styles.summary}>
        <span className="truncate">
          {text.summary(files.length, workspace.kind === "default" ? null : workspace.base)}
        </span>
        <LineCounts {...totals(files)} />
        <GroupToggle workspace={workspace.id} />
      </p>
      <VirtualRows
        role="group"
        aria-label={text.changedFiles}
        rows={rows}
        keyOf={(row) => row.key}
        reveal={at < 0 ? undefined : at}
      >
        {(row) =>
          row.kind === "file" ? (
            <button
              type="button"
              className={styles.file}
              title={row.file.path}
              aria-current={row.file.path === reading}
              onClick={() => showReview(workspace.id, row.file.path)}
            >
              <FileLabel file={row.file} />
            </button>
          ) : (
            <GroupRow workspace={workspace.id} row={row} />
          )
        }
      </VirtualRows>
    </>
  );
}
