import { counted, translated } from "../../../base/i18n/catalogue";

const english = {
  binary: "binary",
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
