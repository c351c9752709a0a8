import { Keyboard } from "lucide-react";
import type { Contribution } from "../../../extension/slots";
import { openSettings } from "../../../model/settingsDialog";
import { KeySettings } from "./KeySettings";
import { text } from "./messages";

export default {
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
