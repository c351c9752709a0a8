import { counted, translated } from "../../../base/i18n/catalogue";

const english = {
  search: "Search",
  query: "Text to find",
  files: "Files to search",
  results: "Matches",
  searching: "Searching…",
  summary: (lines: number, files: number) =>
    `${counted(lines, "line")} in ${counted(files, "file")}`,
  truncated: (lines: number) =>
    `The first ${counted(lines, "line")}. Narrow the search to see the rest.`,
  stopped: (lines: number) => `Stopped after ${counted(lines, "line")}`,
  again: "Search again",
  stop: "Stop the search",
  idle: "Search the workspace's text",
  idleHint: "Binary files, and files that git ignores, are left out.",
  nothing: "No matches",
  nothingHint: "Check the switches and the files above. What git ignores is left out.",
  fileNames: "Files",
  goToFile: "Go to a file",
  typeName: "Type a few letters of a file's name or path.",
  symbols: "Symbols",
  goToSymbol: "Go to a symbol in the workspace",
  typeSymbol: "Type a few letters of a function's or a type's name.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
