import { ListChecks } from "lucide-react";
import type { Contribution } from "../../../extension/slots";
import { showPane } from "../../../model/layout";
import { ChangeCount } from "../diff/WithChanges";
import { ChangesPane } from "./ChangesPane";
import { text } from "./messages";

export default {
  panes: [
    {
      id: "changes",
      region: "side",
      icon: ListChecks,
      order: 10,
      title: text.changes,
      Badge: ChangeCount,
      View: ChangesPane,
    },
  ],
  commands: [
    {
      id: "changes.show",
      title: text.show,
      icon: ListChecks,
      keys: "$mod+Shift+G",
      at: ({ workspace }) => workspace && (() => showPane(workspace.id, "side", "changes")),
    },
  ],
} satisfies Contribution;
