import { counted, translated } from "../../../base/i18n/catalogue";

const english = {
  inbox: "Inbox",
  newTask: "New task",
  settings: "Settings",
  noTasks: "No open tasks. Those that you start appear here, with the ones that need you on top.",
  asking: "Asks a question",
  planned: "Has a plan to approve",
  stuck: "Did not finish",
  paused: "Autopilot is paused",
  working: "Working",
  missing: "Its folder is gone",
  archived: (count: number) => `Archived (${count})`,
  noChanges: "No changes",
  files: (count: number) => counted(count, "file"),
  landedOn: (base: string) => `On ${base}`,
  next: "Go to the next task",
  previous: "Go to the previous task",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
