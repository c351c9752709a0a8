import { FolderOpen } from "lucide-react";
import type { Contribution } from "../app/parts";
import { text } from "./messages";
import { OpenFolderDialog } from "./OpenFolder";
import { askForFolder } from "./opening";

export default {
  overlays: [{ id: "openFolder", order: 40, View: OpenFolderDialog }],
  commands: [
    {
      id: "project.open",
      title: text.openAnother,
      icon: FolderOpen,
      keys: "$mod+O",
      at: ({ project }) => project && askForFolder,
    },
  ],
} satisfies Contribution;
