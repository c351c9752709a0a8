import { translated } from "../../base/i18n/catalogue";

const english = {
  starting: "Starting Signalbox…",
  cannotStart: "Signalbox cannot start",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
