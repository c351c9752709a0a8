import { counted, translated } from "../../../base/i18n/catalogue";

const english = {
  changes: "Changes",
  show: "Show the changed files",
  changedFiles: "Changed files",
  summary: (files: number, base: string | null) =>
    `${counted(files, "file")} ${base === null ? "not committed" : `against ${base}`}`,
  inScope: (files: number, scope: string) => `${counted(files, "file")} · ${scope}`,
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
