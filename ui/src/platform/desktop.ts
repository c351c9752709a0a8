import { open } from "@tauri-apps/plugin-dialog";
import { openUrl } from "@tauri-apps/plugin-opener";

export const isMac = navigator.userAgent.includes("Mac");

/** Null if the person cancels. */
export function chooseFolder(title: string): Promise<string | null> {
  return open({ directory: true, title });
}

export function openInBrowser(url: string): Promise<void> {
  return openUrl(url);
}
