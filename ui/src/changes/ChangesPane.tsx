import type { InWorkspace } from "../app/parts";
import { useComments } from "../comments/answers";
import { Answered } from "../components/Answered";
import { VirtualRows } from "../components/VirtualRows";
import type { FileChange, ReviewFile } from "../protocol/generated";
import { CommentCount, ViewedMark } from "../review/FileMarks";
import { resumeReview, useReading } from "../review/jump";
import { NothingInScope } from "../review/ReviewPane";
import { useScopeName } from "../review/ScopePicker";
import { scope, useReview } from "../review/scope";
import { GroupRow, GroupToggle } from "../specs/IntentRows";
import { useIntent } from "../specs/intent";
import styles from "./changes.module.css";
import { FileLabel, LineCounts, totals } from "./FileLabel";
import { text } from "./messages";
import { WithChanges } from "./WithChanges";

/** The files of the review's scope. */
export function ChangesPane({ workspace }: InWorkspace) {
  const query = useReview(workspace.id);
  const scopeName = useScopeName(workspace.id);
  const marked = query.data?.files ?? [];
  if (scope.useValue(workspace.id).kind === "everything") {
    const base = workspace.kind === "default" ? null : workspace.base;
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
      <Answered query={query}>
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
      </Answered>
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
  const comments = useComments(workspace.id).filter(({ placed }) => placed);
  const reading = useReading(workspace.id);
  const { rows } = useIntent(workspace.id, files);
  const at = rows.findIndex((row) => row.key === reading);
  return (
    <>
      <p className={styles.summary}>
        <span className="truncate">{summary}</span>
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
              onClick={() => resumeReview(workspace.id, row.file.path)}
            >
              <FileLabel file={row.file} />
              <CommentCount count={comments.filter(({ path }) => path === row.file.path).length} />
              <ViewedMark viewed={marks.get(row.file.path) ?? "no"} />
            </button>
          ) : (
            <GroupRow workspace={workspace.id} row={row} />
          )
        }
      </VirtualRows>
    </>
  );
}
