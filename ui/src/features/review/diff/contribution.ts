import { FileDiff } from "lucide-react";
import type { Contribution } from "../../../extension/slots";
import { reviewCommands } from "./commands";
import { resumeReview } from "./jump";
import { text } from "./messages";
import { NewSince } from "./NewSince";
import { ReviewPane } from "./ReviewPane";
import { Unviewed } from "./Unviewed";
import { ChangeCount } from "./WithChanges";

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
  landingFiles: [{ id: "unviewed", order: 0, View: Unviewed }],
  reviewNotes: [{ id: "newSince", order: 5, View: NewSince }],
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
