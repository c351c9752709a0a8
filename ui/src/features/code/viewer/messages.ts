import { translated } from "../../../base/i18n/catalogue";

const english = {
  loading: "Opening…",
  readOnly: "Read-only",
  copyPath: "Copy the path",
  closeTab: "Close the tab",
  find: "Find",
  findInFile: "Find in the file",
  found: (place: number, count: number, more: boolean) =>
    count === 0
      ? "No matches"
      : `${place || "?"} of ${count.toLocaleString("en")}${more ? "+" : ""}`,
  badPattern: "Not a valid pattern",
  previous: "Previous match",
  next: "Next match",
  closeFind: "Close Find",
  /** What CodeMirror says to a screen reader. */
  phrases: {
    "Control character": "Control character",
    "current match": "current match",
    "on line": "on line",
  },
  wrap: "Wrap long lines",
  outline: "Outline",
  toggleOutline: "Show or hide the outline",
  noOutline: "No outline",
  noOutlineHint: "No functions, types or headings were found in this file.",
  mode: "How to show the file",
  modes: { preview: "Preview", source: "Source" },
  togglePreview: "Switch between preview and source",
  previewOf: (path: string) => `Preview of ${path}`,
  noPicture: (name: string) => `${name} (no such image in this workspace)`,
  inThisFile: "In this file",
  noSymbols: "No symbol matches in this file.",
  goToSymbol: "Go to a symbol in the file",
  line: "Line",
  goToLine: "Go to a line",
  goToNumber: (line: number) => `Go to line ${line}`,
  typeLine: "With a file open, type a line's number.",
  lines: (first: number, last: number) =>
    first === last ? `Line ${first}` : `Lines ${first}–${last}`,
  comment: "Comment",
  commentOnLines: "Comment on these lines of the file",
  sendToChat: "Send to chat",
  quote: "Send the selection to the chat",
  copy: "Copy the selection, or the whole file",
  copySelection: "Copy the selection",
  cannotType: "The viewer is read-only.",
  askAgent: "Ask the agent",
  openInEditor: "Open in your editor",
  dismiss: "Dismiss",
  notUtf8: "Some bytes are not UTF-8, and show as �. The file itself is unchanged.",
  actualSize: "Actual size",
  fit: "Fit to the pane",
  badImage: "This image cannot be drawn",
  badImageHint: "The file is damaged, or is not what its name says.",
  binary: "A binary file",
  binaryHint: (size: string) => `It holds ${size} that cannot be shown as text.`,
  tooLarge: "Too large to show",
  tooLargeHint: (size: string, limit: string) => `It has ${size}, and the limit is ${limit}.`,
  link: "A link that is not followed",
  linkHint: (target: string) =>
    `It points to ${target}, which is outside this workspace or does not exist.`,
  missing: "This file is gone",
  missingHint: "It was deleted or moved. It will show here again if it comes back.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
