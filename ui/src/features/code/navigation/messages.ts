import { translated } from "../../../base/i18n/catalogue";

const english = {
  definition: "Go to definition",
  peek: "Peek at the definition",
  references: "Find references",
  hover: "Show the signature",
  origin: "Why is this line here?",
  back: "Go back",
  forward: "Go forward",
  problems: "Check the change with language servers",
  copy: "Copy",
  close: "Close",
  titles: {
    definition: (name: string) => `Definition of ${name}`,
    references: (name: string) => `References to ${name}`,
    callers: (name: string) => `Callers of ${name}`,
  },
  none: {
    definition: "No definition was found.",
    references: "Nothing refers to it.",
    callers: "Nothing calls it.",
  },
  noName: "Put the cursor on a name first.",
  byName: "Matched by name",
  byNameHint: "No language server answered, so this may be something else of the same name.",
  starting: "The language server is starting…",
  truncated: "There may be more.",
  outside: (place: string) => `It is outside the workspace, in ${place}`,
  earlier: "In an earlier version",
  untouched: "Not changed",
  touched: "Changed",
  open: "Open the file",
  places: "Places",
  notCommitted: "Not committed yet",
  noTurn: "No turn of an agent here is known to have written it.",
  byTurn: (when: string) => `An agent wrote it (${when}), when asked:`,
  openChat: "Show it in the chat",
  originOf: (line: number) => `Line ${line}`,
  severities: { error: "Error", warning: "Warning" },
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
