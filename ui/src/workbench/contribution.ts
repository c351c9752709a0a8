import { PanelLeft, PanelRight, X } from "lucide-react";
import type { Contribution } from "../app/parts";
import { activeTab, closeDocument, toggleRegion } from "../state/layout";
import { text } from "./messages";

export default {
  commands: [
    {
      id: "layout.rail",
      title: text.toggleRail,
      icon: PanelLeft,
      keys: "$mod+B",
      at: ({ project }) => project && (() => toggleRegion("rail")),
    },
    {
      id: "layout.side",
      title: text.toggleSide,
      icon: PanelRight,
      keys: "$mod+Shift+B",
      at: ({ workspace }) => workspace && (() => toggleRegion("side")),
    },
    {
      id: "layout.closeTab",
      title: text.closeTab,
      icon: X,
      keys: "$mod+W",
      at: ({ workspace }) =>
        workspace && (() => closeDocument(workspace.id, activeTab.centre.get(workspace.id))),
    },
  ],
} satisfies Contribution;
