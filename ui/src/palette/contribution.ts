import { Search } from "lucide-react";
import type { Contribution } from "../app/parts";
import { text } from "./messages";
import { openPalette, Palette } from "./Palette";
import { Shortcuts } from "./shortcuts";

export default {
  overlays: [
    { id: "shortcuts", order: 0, View: Shortcuts },
    { id: "palette", order: 90, View: Palette },
  ],
  commands: [
    {
      id: "palette.open",
      title: text.palette,
      icon: Search,
      keys: "$mod+K",
      at: () => openPalette,
    },
  ],
} satisfies Contribution;
