import { SendHorizontal } from "lucide-react";
import type { Contribution } from "../app/parts";
import { FollowReview } from "./answers";
import { CommentsButton, listComments } from "./CommentList";
import { text } from "./messages";

export default {
  topBar: [{ id: "comments", order: 1, View: CommentsButton }],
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
