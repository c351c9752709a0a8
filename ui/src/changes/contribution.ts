import { ListChecks } from "lucide-react";
import type { Contribution } from "../app/parts";
import { showPane } from "../state/layout";
import { ChangesPane } from "./ChangesPane";
import { text } from "./messages";
import { ChangeCount } from "./WithChanges";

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
