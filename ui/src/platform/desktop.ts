import { homeDir } from "@tauri-apps/api/path";
import { open, save } from "@tauri-apps/plugin-dialog";
import { openUrl } from "@tauri-apps/plugin-opener";

export const isMac = navigator.userAgent.includes("Mac");

/** Null if the person cancels. */
export async function chooseFolder(title: string): Promise<string | null> {
  // Otherwise GTK starts in an empty "Recent", where a typed path cannot be opened.
  return open({ directory: true, title, defaultPath: await homeDir() });
}

/** Null if the person cancels. */
export async function chooseNewFile(title: string, name: string): Promise<string | null> {
  return save({ title, defaultPath: `${await homeDir()}/${name}` });
}

export function openInBrowser(url: string): Promise<void> {
  return openUrl(url);
}

/** The webview's own menu offers Back and Reload, so it shows only where there is text to act on. */
export function limitContextMenu(): void {
  window.addEventListener("contextmenu", (event) => {
    const inField = event.target instanceof Element && event.target.closest("input, textarea");
    if (!inField && getSelection()?.isCollapsed !== false) event.preventDefault();
  });
}
