import { translated } from "../../base/i18n/catalogue";

const english = {
  palette: "Command palette",
  findCommand: "Find a command",
  placeholder: "Search commands, files, symbols, specs, chats and tasks…",
  results: "Results",
  searching: "Searching…",
  nothing: "Nothing matches.",
  commands: "Commands",
  workspaces: "Tasks",
  chats: "Chats",
  projects: "Projects",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
