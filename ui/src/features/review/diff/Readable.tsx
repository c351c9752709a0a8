// The diff of a table, JSON or a notebook as it is read, in place of its source.
import { useMemo } from "react";
import { QueryView } from "../../../base/components/QueryView";
import { DiffRows } from "../../../extension/views/diff/DiffRows";
import { rowsOf } from "../../../extension/views/diff/rows";
import { useHostQuery } from "../../../host/client/queries";
import type { RelPath, ReviewFile, WorkspaceId } from "../../../host/generated";
import { useNewCommentEditor } from "../comments/editor";
import { readerOf, useReader } from "../reading/reader";
import styles from "./body.module.css";
import { FileBody } from "./FileBody";
import type { FileProps } from "./FileLines";
import { text } from "./messages";
import { Note } from "./Notes";

/** The most lines. These are not drawn as they come into view, as the source's are. */
const MAX_ROWS = 2000;

/** Whether a file is shown as it is read. Undefined for one that has no such form. */
export function useReadable(workspace: WorkspaceId, { path }: ReviewFile): boolean | undefined {
  const chosen = useReader(workspace, ({ readable }) => readable[path]);
  // Comments and their box stand under the source's lines.
  const isWriting = useNewCommentEditor(workspace, "review")?.path === path;
  const isDiscussed = useReader(workspace, ({ comments }) =>
    comments.some((it) => it.path === path),
  );
  if (!/\.(csv|tsv|(geo)?json|ipynb)$/i.test(path)) return undefined;
  return !isWriting && (chosen ?? (/\.ipynb$/i.test(path) && !isDiscussed));
}

export function setReadable(workspace: WorkspaceId, path: RelPath, is: boolean): void {
  readerOf(workspace).setState(({ readable }) => ({ readable: { ...readable, [path]: is } }));
}

export function Readable(props: FileProps) {
  const { workspace, from, to } = props;
  const { path, oldPath } = props.file;
  const params = { workspace, path, oldPath: oldPath ?? undefined, from, to, readable: true };
  const query = useHostQuery("fixed", "diff.file", params);
  const rows = useMemo(() => rowsOf(query.data?.hunks ?? []), [query.data]);
  const isHiding = query.data && (query.data.hunks.length === 0 || rows.length > MAX_ROWS);
  if (isHiding || query.error?.code === "invalid")
    return (
      <>
        <div className={styles.body}>
          <p className={styles.note}>{query.error?.message ?? text.sourceInstead}</p>
        </div>
        <FileBody {...props} />
      </>
    );
  return (
    <div className={styles.body}>
      <p className={styles.note}>{text.readableNote}</p>
      <QueryView query={query}>
        {({ notes }) => (
          <>
            <DiffRows rows={rows} />
            {notes.map((note) => (
              <Note key={note.kind} note={note} />
            ))}
          </>
        )}
      </QueryView>
    </div>
  );
}
