import { FileDiff } from "lucide-react";
import type { Contribution } from "../app/parts";
import { ChangeCount } from "../changes/WithChanges";
import { showReview } from "./jump";
import { text } from "./messages";
import { ReviewPane } from "./ReviewPane";

export default {
  panes: [
    {
      id: "review",
      region: "centre",
      order: 20,
      title: text.review,
      icon: FileDiff,
      Badge: ChangeCount,
      View: ReviewPane,
    },
  ],
  commands: [
    {
      id: "review.show",
      title: text.show,
      icon: FileDiff,
      keys: "$mod+2",
      at: ({ workspace }) => workspace && (() => showReview(workspace.id)),
    },
  ],
} satisfies Contribution;
