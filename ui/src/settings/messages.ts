import { translated } from "../language/catalogue";

const english = {
  settings: "Settings",
  open: "Open settings",
  access: "Remote access",
  showAccess: "Connect a phone or another device…",
  hosts: "Remote hosts",
  openRemote: "Open a remote host…",
  leaveRemote: "Leave the remote host",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
