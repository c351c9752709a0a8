import type { ReactNode } from "react";
import type { Comment, Lines, WorkspaceId } from "../../../host/generated";
import styles from "./comments.module.css";
import type { NewCommentEditor, Surface } from "./editor";
import { NewComment } from "./NewComment";
import { Thread } from "./Thread";

/** The threads of one line, and the box for a new one. */
export function UnderLine(props: {
  workspace: WorkspaceId;
  surface: Surface;
  comments: Comment[];
  editor?: NewCommentEditor;
  /** Where the lines of the box are now. */
  shownAt?: Lines;
}): ReactNode {
  const { workspace, surface, comments, editor } = props;
  if (comments.length === 0 && !editor) return null;
  return (
    <div className={styles.underLine}>
      {comments.map((comment) => (
        <Thread key={comment.id} workspace={workspace} comment={comment} surface={surface} />
      ))}
      {editor && <NewComment workspace={workspace} editor={editor} shownAt={props.shownAt} />}
    </div>
  );
}
