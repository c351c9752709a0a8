import { counted, translated } from "../../../base/i18n/catalogue";

const english = {
  tour: "Tour",
  chapter: "Chapter",
  kinds: {
    code: "Other files",
    tests: "Tests",
    settings: "Settings",
    docs: "Docs",
    mechanical: "Mechanical changes",
  },
  named: (number: number, of: number, title: string, files: number) =>
    `${number} of ${of}: ${title} · ${counted(files, "file")}`,
  previous: "Previous chapter",
  next: "Next chapter",
  leave: "Leave the tour",
  narrate: "Have a model introduce it",
  offer: (files: number) =>
    `${counted(files, "file")} changed. A tour puts the core first, and mechanical changes last.`,
  start: "Take the tour",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
