import { counted, translated } from "../../../base/i18n/catalogue";

const english = {
  unchanged: (lines: number) => counted(lines, "unchanged line"),
  cutBefore: (more: number) => `${counted(more, "earlier character")} …`,
  cutAfter: (more: number) => `… and ${counted(more, "more character")}`,
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
