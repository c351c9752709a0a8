import type { Comment, WorkspaceId } from "../../host/generated";
import { PlacedThread } from "./comments/CommentList";
import { showComment } from "./diff/jump";

/** Comments outside the review, on a pull request's page. */
export function Threads({ workspace, comments }: { workspace: WorkspaceId; comments: Comment[] }) {
  return comments.map((comment) => (
    <PlacedThread
      key={comment.id}
      workspace={workspace}
      comment={comment}
      surface="request"
      onShowInReview={() => showComment(workspace, comment)}
    />
  ));
}
