import { translated } from "../i18n/catalogue";

const english = {
  notALink: "Only web and mail links can be opened.",
  tabBlocked: "The browser blocked a new tab",
  openLink: "Open",
  notCopied: "The browser did not allow copying. Select the text and copy it.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
