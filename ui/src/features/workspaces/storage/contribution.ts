import { HardDrive } from "lucide-react";
import { lazily } from "../../../base/components/lazily";
import type { Contribution } from "../../../extension/slots";
import { openSettings } from "../../../model/settingsDialog";
import { text } from "./messages";

const StoragePage = lazily(async () => (await import("./StoragePage")).StoragePage);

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
