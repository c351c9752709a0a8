import { Settings as Gear } from "lucide-react";
import type { Contribution } from "../../../extension/slots";
import { openSettings } from "../../../model/settingsDialog";
import { text } from "./messages";
import { Settings } from "./Settings";

export default {
  overlays: [{ id: "settings", order: 50, View: Settings }],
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
