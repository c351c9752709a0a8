import { Keyboard } from "lucide-react";
import { lazily } from "../../../base/components/lazily";
import type { Contribution } from "../../../extension/slots";
import { openSettings } from "../../../model/settingsDialog";
import { text } from "./messages";

const KeySettings = lazily(async () => (await import("./KeySettings")).KeySettings);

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
