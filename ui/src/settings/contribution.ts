import { Settings as Gear, Keyboard } from "lucide-react";
import type { Contribution } from "../app/parts";
import { KeyList } from "./KeyList";
import { text } from "./messages";
import { openSettings, Settings } from "./Settings";

export default {
  overlays: [{ id: "settings", order: 50, View: Settings }],
  settings: [{ id: "keyboard", order: 30, title: text.keyboard, icon: Keyboard, View: KeyList }],
  commands: [
    {
      id: "settings.open",
      title: text.open,
      icon: Gear,
      keys: "$mod+,",
      at: () => () => openSettings(),
    },
  ],
} satisfies Contribution;
