import { translated } from "../language/catalogue";

const english = {
  files: "Files",
  show: "Show the file tree",
  empty: "No files",
  emptyHint: "Ask the agent to write the first one.",
  unreadable: "cannot be read",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
