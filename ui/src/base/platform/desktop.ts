// What the page asks of the person's desktop, in the window and in a browser alike.
import { openTab } from "./links";
import * as native from "./tauri";
import { hostIsHere, inWindow } from "./where";

/**
 * Saves a file on the person's own computer. `write` gives its text, and writes it too if it is
 * given a path. Returns where it went, or null if the person cancels.
 */
export async function saveFile(
  title: string,
  name: string,
  write: (to?: string) => Promise<string>,
): Promise<string | null> {
  if (hostIsHere) {
    const to = await native.chooseNewFile(title, name);
    return to && write(to).then(() => to);
  }
  if (inWindow) return native.saveText(title, name, await write());
  (await import("./download")).download(name, await write());
  return name;
}

export async function openInBrowser(url: string): Promise<void> {
  return inWindow ? native.openUrl(url) : openTab(url);
}

/** The webview's own menu offers Back and Reload, so it shows only where there is text to act on. */
export function limitContextMenu(): void {
  if (!inWindow) return;
  window.addEventListener("contextmenu", (event) => {
    const inField = event.target instanceof Element && event.target.closest("input, textarea");
    if (!inField && getSelection()?.isCollapsed !== false) event.preventDefault();
  });
}
