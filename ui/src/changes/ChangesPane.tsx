import type { InWorkspace } from "../app/parts";
import { VirtualRows } from "../components/VirtualRows";
import { showReview, useReading } from "../review/jump";
import styles from "./changes.module.css";
import { FileLabel, LineCounts, totals } from "./FileLabel";
import { text } from "./messages";
import { WithChanges } from "./WithChanges";

export function ChangesPane({ workspace }: InWorkspace) {
  const reading = useReading(workspace.id);
  return (
    <WithChanges workspace={workspace}>
      {({ files }) => (
        <>
          <p className={styles.summary}>
            <span className="truncate">
              {text.summary(files.length, workspace.kind === "default" ? null : workspace.base)}
            </span>
            <LineCounts {...totals(files)} />
          </p>
          <VirtualRows
            role="group"
            aria-label={text.changedFiles}
            rows={files}
            keyOf={(file) => file.path}
            reveal={
              reading === undefined
                ? undefined
                : Math.max(
                    0,
                    files.findIndex((file) => file.path === reading),
                  )
            }
          >
            {(file) => (
              <button
                type="button"
                className={styles.file}
                title={file.path}
                aria-current={file.path === reading}
                onClick={() => showReview(workspace.id, file.path)}
              >
                <FileLabel file={file} />
              </button>
            )}
          </VirtualRows>
        </>
      )}
    </WithChanges>
  );
}
