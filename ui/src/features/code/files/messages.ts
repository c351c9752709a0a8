import { translated } from "../../../base/i18n/catalogue";

const english = {
  files: "Files",
  show: "Show the file tree",
  fold: "Fold every folder of the tree",
  empty: "No files",
  emptyHint: "Ask the agent to write the first one.",
  unreadable: "cannot be read",
  holdsChanges: "Holds changes",
  openInEditor: "Open in your editor",
  searchHere: "Search this folder",
  mention: "Mention in the chat",
  copyPath: "Copy the path",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
