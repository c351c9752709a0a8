import { translated } from "../../../base/i18n/catalogue";

const english = {
  keyboard: "Keyboard",
  show: "Show or change the keys",
  filter: "Find a command or a key",
  noMatch: "No command matches.",
  add: "Add keys",
  press: "Press keys…",
  howToRecord: "Escape keeps the keys, and Backspace removes them.",
  change: (title: string) => `Change the keys of ${title}:`,
  reset: (title: string) => `Restore the keys of ${title}`,
  resetAll: "Restore all",
  wereReset: "Every command has its own keys again.",
  undo: "Undo",
  taken: (title: string) => `“${title}” had these keys, and now has none.`,
  reserved: "Text fields need these keys. Press others.",
  needsModifier: "Hold Ctrl, Alt or ⌘ too, or use a function key.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
