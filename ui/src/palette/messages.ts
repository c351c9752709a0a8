import { translated } from "../language/catalogue";

const english = {
  palette: "Command palette",
  placeholder: "Search commands, tasks and projects…",
  commands: "Commands",
  workspaces: "Tasks",
  projects: "Projects",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
