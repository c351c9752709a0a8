import { translated } from "../language/catalogue";

const english = {
  review: "Review",
  show: "Review the changes",
  openFile: "Open file",
  copyPath: "Copy the path",
  renamedFrom: (path: string) => `Renamed from ${path}`,
  noLines: "The file is empty.",
  binary: "A binary file: there are no lines to compare.",
  tooLarge: (limit: string) =>
    `Too large to compare: the limit is ${limit}. Read it in your own editor before you land.`,
  modeChanged: (from: string, to: string) => `The file mode changed from ${from} to ${to}.`,
  lineEndings: "The line endings changed.",
  newlineAdded: "The file now ends with a newline.",
  newlineRemoved: "The file no longer ends with a newline.",
  markAdded: "The file now starts with a byte order mark.",
  markRemoved: "The file no longer starts with a byte order mark.",
  notUtf8: "Some bytes are not UTF-8, and show as replacement marks.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
