import { FileDiff } from "lucide-react";
import type { Contribution } from "../app/parts";
import { ChangeCount } from "../changes/WithChanges";
import { reviewCommands } from "./commands";
import { resumeReview } from "./jump";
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
      at: ({ workspace }) => workspace && (() => resumeReview(workspace.id)),
    },
    ...reviewCommands,
  ],
} satisfies Contribution;
