import { translated } from "../i18n/catalogue";

const english = {
  unknown: "Unknown",
  atLeast: (cost: string) => `≥ ${cost}`,
  under: (cost: string) => `< ${cost}`,
  costUnknown: "cost unknown",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
