// Where this page runs, and where its host does. Neither changes until the page loads again.

/** Whether the page is in the desktop app, and not in a browser. */
export const inWindow = "__TAURI_INTERNALS__" in globalThis;

const REMOTE = "remote";

/** The address of the host that the window has opened in place of its own. */
export const remoteAddress = inWindow ? sessionStorage.getItem(REMOTE) : null;

/** Whether the host's files, editors and desktop are those in front of the person. */
export const hostIsHere = inWindow && remoteAddress === null;

/** The name by which this computer reaches the host's. */
export const hostName = hostIsHere
  ? "localhost"
  : new URL(remoteAddress ?? globalThis.location?.href ?? "http://localhost").hostname;

/** Loads the window again, on another host or with null on its own. */
export function switchHost(address: string | null): void {
  if (address === null) sessionStorage.removeItem(REMOTE);
  else sessionStorage.setItem(REMOTE, address);
  location.reload();
}

/** Whether this is a touch screen, where a field that takes the focus raises a keyboard. */
export const byTouch = !inWindow && Boolean(globalThis.matchMedia?.("(pointer: coarse)").matches);

export const isMac = Boolean(globalThis.navigator?.userAgent.includes("Mac"));
