import { counted, translated } from "../language/catalogue";

const english = {
  changes: "Changes",
  show: "Show the changed files",
  changedFiles: "Changed files",
  binary: "binary",
  summary: (files: number, base: string | null) =>
    `${counted(files, "file")} ${base === null ? "not committed" : `against ${base}`}`,
  inScope: (files: number, scope: string) => `${counted(files, "file")} · ${scope}`,
  none: "No changes",
  noneHint: "What the agent changes appears here as it works.",
  noneInFolder: "Everything in the project folder is committed.",
  allLanded: "Everything has landed",
  allLandedHint: "Go on in the chat, or start a new task.",
  statuses: {
    added: { letter: "A", word: "Added" },
    modified: { letter: "M", word: "Modified" },
    deleted: { letter: "D", word: "Deleted" },
    renamed: { letter: "R", word: "Renamed" },
  },
  skipped: (count: number) => `${counted(count, "file")} left out of review and landing`,
  reasons: {
    tooLarge: "is too large",
    nestedRepository: "is a repository of its own",
    unreadable: "cannot be read",
  },
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
