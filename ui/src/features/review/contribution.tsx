import { SendHorizontal } from "lucide-react";
import type { Contribution, InWorkspace } from "../../extension/slots";
import { CommentsButton, listComments } from "./comments/CommentList";
import { text } from "./comments/messages";
import { FollowReview } from "./comments/queries";
import { ToSource } from "./comments/ToSource";
import { useFileComments } from "./comments/useFileComments";
import { showComment } from "./diff/jump";

const Comments = ({ workspace }: InWorkspace) => (
  <CommentsButton
    workspace={workspace}
    onShowInReview={(comment) => showComment(workspace.id, comment)}
  />
);

export default {
  lineMarks: [{ useMarks: useFileComments, Summary: ToSource }],
  topBar: [{ id: "comments", order: 1, View: Comments }],
  overlays: [{ id: "comments", order: 50, View: FollowReview }],
  commands: [
    {
      id: "comments.show",
      title: text.show,
      icon: SendHorizontal,
      keys: "$mod+Shift+M",
      at: ({ workspace }) => workspace && (() => listComments(workspace.id)),
    },
  ],
} satisfies Contribution;
