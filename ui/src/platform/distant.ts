// The transport to a host across a network: a browser's, and the window's to a remote host.
import { create } from "zustand";
import type { Methods, Notice } from "../protocol/generated";
import { dialServer } from "./browser/socket";
import { Link } from "./link";
import { dialRemote } from "./tauri/remote";
import { remoteAddress } from "./where";

export const useIsDown = create(() => false);

const link = new Link(remoteAddress === null ? dialServer : dialRemote(remoteAddress), (down) =>
  useIsDown.setState(down, true),
);

export const checkConnection = () => link.check();
window.addEventListener("online", checkConnection);
window.addEventListener("beforeunload", (event) => {
  if (remoteAddress === null && link.isHolding()) event.preventDefault();
});
document.addEventListener("visibilitychange", () => document.hidden || checkConnection());

export async function connect(receive: (notices: Notice[]) => void) {
  await link.connect(receive);
  return { openPath: null };
}

export function send<M extends keyof Methods>(
  method: M,
  params: Methods[M]["params"],
  reads?: boolean,
): Promise<Methods[M]["result"]> {
  return link.send(method, params, reads);
}
