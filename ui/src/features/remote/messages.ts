import { translated } from "../../base/i18n/catalogue";

const english = {
  access: "Remote access",
  hosts: "Remote hosts",
  showAccess: "Connect a phone or another device…",
  openRemote: "Open a remote host…",
  leaveRemote: "Leave the remote host",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
