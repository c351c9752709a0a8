import { translated } from "../base/i18n/catalogue";

const english = {
  projectFolder: "Project folder",
  statuses: {
    asking: "Needs you",
    stuck: "Needs you",
    ready: "Ready to review",
    working: "Working",
    idle: "Idle",
    landed: "Landed",
  },
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
