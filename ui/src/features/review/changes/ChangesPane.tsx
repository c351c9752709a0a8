import { QueryView } from "../../../base/components/QueryView";
import { VirtualRows } from "../../../base/components/VirtualRows";
import { contributed } from "../../../extension/registry";
import type { InWorkspace } from "../../../extension/slots";
import { FileLabel, LineCounts, totals } from "../../../extension/views/changes/FileLabel";
import type { FileChange, ReviewFile } from "../../../host/generated";
import { useTask } from "../../../model/overview";
import { isOnShow, useComments } from "../comments/queries";
import { CommentCount, ViewedMark } from "../diff/FileMarks";
import { resumeReview, useReading } from "../diff/jump";
import { NothingInScope } from "../diff/ReviewPane";
import { useScopeName } from "../diff/ScopePicker";
import { useFileRows } from "../diff/useFileRows";
import { WithChanges } from "../diff/WithChanges";
import { scope, useReview } from "../reading/scope";
import styles from "./changes.module.css";
import { text } from "./messages";
import { useFoldedFolders } from "./useFoldedFolders";

/** The files of the review's scope. */
export function ChangesPane({ workspace }: InWorkspace) {
  const query = useReview(workspace.id);
  const scopeName = useScopeName(workspace.id);
  const marked = query.data?.files ?? [];
  const parent = useTask(workspace.stackedOn ?? "")?.workspace;
  if (scope.useValue(workspace.id).kind === "everything") {
    const base = workspace.kind === "default" ? null : (parent?.branch ?? workspace.base);
    // These need not wait for their marks.
    return (
      <WithChanges workspace={workspace}>
        {({ files }) => (
          <Files
            workspace={workspace}
            files={files}
            marked={marked}
            summary={text.summary(files.length, base)}
          />
        )}
      </WithChanges>
    );
  }
  return (
    <div className={styles.pane}>
      <QueryView query={query}>
        {({ files }) =>
          files.length === 0 ? (
            <NothingInScope workspace={workspace.id} />
          ) : (
            <Files
              workspace={workspace}
              files={files}
              marked={files}
              summary={text.inScope(files.length, scopeName)}
            />
          )
        }
      </QueryView>
    </div>
  );
}

function Files({
  workspace,
  files,
  marked,
  summary,
}: InWorkspace & { files: FileChange[]; marked: ReviewFile[]; summary: string }) {
  const marks = new Map(marked.map(({ path, viewed }) => [path, viewed]));
  const comments = useComments(workspace.id).filter(isOnShow);
  const reading = useReading(workspace.id);
  const rows = useFoldedFolders(workspace.id, useFileRows(workspace.id, files).rows);
  const [grouping] = contributed("fileGroupings");
  const at = rows.findIndex((row) => row.key === reading);
  return (
    <>
      <p className={styles.summary}>
        <span className="truncate">{summary}</span>
        <LineCounts {...totals(files)} />
        {grouping && <grouping.Toggle workspace={workspace.id} />}
      </p>
      <VirtualRows
        role="group"
        aria-label={text.changedFiles}
        rows={rows}
        keyOf={(row) => row.key}
        reveal={at < 0 ? undefined : at}
      >
        {(row) =>
          "file" in row ? (
            <button
              type="button"
              className={styles.file}
              title={row.file.path}
              aria-current={row.file.path === reading}
              onClick={() => resumeReview(workspace.id, row.file.path)}
            >
              <FileLabel file={row.file} />
              <CommentCount count={comments.filter(({ path }) => path === row.file.path).length} />
              <ViewedMark viewed={marks.get(row.file.path) ?? "no"} />
            </button>
          ) : (
            row.heading
          )
        }
      </VirtualRows>
    </>
  );
}
