import { HardDrive } from "lucide-react";
import type { Contribution } from "../app/parts";
import { openSettings } from "../settings/Settings";
import { text } from "./messages";
import { StoragePage } from "./StoragePage";

export default {
  settings: [{ id: "storage", order: 60, title: text.storage, icon: HardDrive, View: StoragePage }],
  commands: [
    {
      id: "storage.show",
      title: text.show,
      icon: HardDrive,
      at: () => () => openSettings("storage"),
    },
  ],
} satisfies Contribution;
