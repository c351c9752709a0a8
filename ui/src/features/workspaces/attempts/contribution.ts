import { Layers } from "lucide-react";
import type { Contribution } from "../../../extension/slots";
import { signalsOf } from "../../../model/signals";
import { CompareButton, Comparison } from "./Comparison";
import { text } from "./messages";
import { StartAttempts } from "./StartAttempts";
import { COMPARISON, showAttempts } from "./show";

export default {
  taskStarters: [{ id: "attempts", order: 10, View: StartAttempts }],
  documents: [{ kind: COMPARISON, icon: Layers, title: () => text.attempts, View: Comparison }],
  topBar: [{ id: "attempts", order: 5, View: CompareButton }],
  commands: [
    {
      id: "attempts.compare",
      title: text.compare,
      icon: Layers,
      at: ({ workspace }) =>
        workspace &&
        Boolean(signalsOf(workspace.id)?.attempt) &&
        (() => showAttempts(workspace.id)),
    },
  ],
} satisfies Contribution;
