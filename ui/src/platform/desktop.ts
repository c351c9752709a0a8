// What the page asks of the person's desktop, in the window and in a browser alike.
import * as native from "./tauri/dialogs";
import { inWindow } from "./where";

export const isMac = navigator.userAgent.includes("Mac");

/** Null if the person cancels. */
export function chooseFolder(title: string): Promise<string | null> {
  return native.chooseFolder(title);
}

/** Null if the person cancels. */
export function chooseNewFile(title: string, name: string): Promise<string | null> {
  return native.chooseNewFile(title, name);
}

export function openInBrowser(url: string): Promise<void> {
  return native.openUrl(url);
}

/** The webview's own menu offers Back and Reload, so it shows only where there is text to act on. */
export function limitContextMenu(): void {
  if (!inWindow) return;
  window.addEventListener("contextmenu", (event) => {
    const inField = event.target instanceof Element && event.target.closest("input, textarea");
    if (!inField && getSelection()?.isCollapsed !== false) event.preventDefault();
  });
}
