import { ChevronsDownUp, FolderTree } from "lucide-react";
import type { Contribution } from "../../../extension/slots";
import { showPane } from "../../../model/layout";
import { openFolders } from "../folders/open";
import { FileTree } from "./FileTree";
import { text } from "./messages";

export default {
  panes: [
    { id: "files", region: "side", icon: FolderTree, order: 30, title: text.files, View: FileTree },
  ],
  commands: [
    {
      id: "files.show",
      title: text.show,
      icon: FolderTree,
      keys: "$mod+Shift+E",
      at: ({ workspace }) => workspace && (() => showPane(workspace.id, "side", "files")),
    },
    {
      id: "files.fold",
      title: text.fold,
      icon: ChevronsDownUp,
      at: ({ workspace }) => workspace && (() => openFolders.set([], workspace.id)),
    },
  ],
} satisfies Contribution;
