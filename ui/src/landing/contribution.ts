import { GitMerge } from "lucide-react";
import type { Contribution } from "../app/parts";
import { askToLand, LandButton } from "./LandButton";
import { text } from "./messages";

export default {
  topBar: [{ id: "land", order: 90, View: LandButton }],
  commands: [
    {
      id: "workspace.land",
      title: text.command,
      icon: GitMerge,
      keys: "$mod+Shift+L",
      at: ({ workspace }) => workspace && workspace.kind !== "default" && askToLand,
    },
  ],
} satisfies Contribution;
