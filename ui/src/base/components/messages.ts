import { translated } from "../i18n/catalogue";

const english = {
  cancel: "Cancel",
  close: "Close",
  dismiss: "Dismiss",
  retry: "Retry",
  loading: "Loading…",
  copied: "Copied.",
  nothingMatches: "Nothing matches.",
  matching: { caseSensitive: "Match case", wholeWord: "Whole words", regexp: "Regular expression" },
  cannotDraw: "This part of the window could not be drawn. Your work is safe.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
