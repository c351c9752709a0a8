import { Notice } from "../../../base/components/ErrorNotice";
import type { Comment, RelPath, WorkspaceId } from "../../../host/generated";
import { useOverview } from "../../../model/overview";
import styles from "./comments.module.css";
import { text } from "./messages";
import { isOverall } from "./queries";
import { Thread } from "./Thread";

/** What has no line to stand under: a verdict that blocks, and comments on a file or on the whole. */
export function Overall({
  workspace,
  comments,
  pictured,
}: {
  workspace: WorkspaceId;
  comments: Comment[] /** The files whose pictures show their own comments. */;
  pictured: RelPath[];
}) {
  const verdict = useOverview(({ workspaces }) => workspaces[workspace]?.verdict);
  const objection = verdict && !verdict.passes && verdict.summary;
  const open = comments.filter((it) => isOverall(it) && !(it.area && pictured.includes(it.path)));
  if (!objection && open.length === 0) return null;
  return (
    <section className={styles.overall} aria-label={text.overall}>
      {objection && <Notice tone="warning" message={text.blocks} hint={objection} />}
      {open.map((comment) => (
        <Thread key={comment.id} workspace={workspace} comment={comment} surface="review" />
      ))}
    </section>
  );
}
