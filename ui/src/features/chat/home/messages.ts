import { translated } from "../../../base/i18n/catalogue";

const english = {
  heading: (project: string) => `What should we do in ${project}?`,
  task: "Task",
  placeholder: "Describe a change, a bug or a question…  @ for files, / for commands",
  onTopOf: (title: string) => `Stacked on “${title}”: it starts from that task's files.`,
  unstacked: "Start from the base instead",
  start: "Start a task",
  newTask: "New task",
  inPlace: "Work in the project folder",
  inPlaceHint: "Not isolated: the agent changes your files directly.",
  hint: "A task gets its own worktree and branch, so your folder stays as it is until you land.\nWork in the project folder is not isolated.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
