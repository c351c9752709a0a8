import { counted, translated } from "../language/catalogue";

const english = {
  unchanged: (lines: number) => counted(lines, "unchanged line"),
  cut: (more: number) => `… and ${counted(more, "more character")}. Open the file to see them.`,
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
