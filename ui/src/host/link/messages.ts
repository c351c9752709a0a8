import { translated } from "../../base/i18n/catalogue";

const english = {
  noAnswer: "The host does not answer.",
  noAnswerHint: "Check that Signalbox runs there, and that your tunnel or VPN is up.",
  restarted: "The host restarted before it answered, so this may or may not have been done.",
  restartedHint: "Look before you try again.",
  notAToken: "A token is letters and digits.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
