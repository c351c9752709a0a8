import { Keyboard } from "lucide-react";
import type { Contribution } from "../app/parts";
import { openSettings } from "../settings/Settings";
import { KeySettings } from "./KeySettings";
import { text } from "./messages";
import { Shortcuts } from "./Shortcuts";

export default {
  overlays: [{ id: "shortcuts", order: 0, View: Shortcuts }],
  settings: [
    { id: "keyboard", order: 30, title: text.keyboard, icon: Keyboard, View: KeySettings },
  ],
  commands: [
    {
      id: "keys.show",
      title: text.show,
      icon: Keyboard,
      keys: "$mod+/",
      at: () => () => openSettings("keyboard"),
    },
  ],
} satisfies Contribution;
