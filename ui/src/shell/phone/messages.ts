import { translated } from "../../base/i18n/catalogue";

const english = {
  back: (waiting: number) => (waiting > 0 ? `Inbox, ${waiting} waiting` : "Inbox"),
  newTask: "New task",
  search: "Search and commands",
  panes: "Panes",
  more: "More",
  howToComment: "Tap a line's number to comment on it.",
  close: "Close",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
