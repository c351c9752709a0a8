import type { ReactNode } from "react";
import type { Comment, WorkspaceId } from "../../../host/generated";
import { NewComment } from "./CommentBox";
import styles from "./comments.module.css";
import { Thread } from "./Thread";
import type { NewWriting, Surface } from "./writing";

/** The threads of one line, and the box for a new one. */
export function UnderLine(props: {
  workspace: WorkspaceId;
  surface: Surface;
  comments: Comment[];
  writing?: NewWriting;
}): ReactNode {
  const { workspace, surface, comments, writing } = props;
  if (comments.length === 0 && !writing) return null;
  return (
    <div className={styles.underLine}>
      {comments.map((comment) => (
        <Thread key={comment.id} workspace={workspace} comment={comment} surface={surface} />
      ))}
      {writing && <NewComment workspace={workspace} writing={writing} />}
    </div>
  );
}
