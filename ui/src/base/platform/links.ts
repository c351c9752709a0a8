import { toast } from "../feedback/toasts";
import { text } from "./messages";

export function openTab(url: string): void {
  const { protocol, host } = new URL(url);
  if (!["http:", "https:", "mailto:"].includes(protocol)) throw new Error(text.notALink);
  // With `noopener` the result would not tell whether the tab was blocked.
  const tab = window.open("", "_blank");
  if (tab) {
    tab.opener = null;
    tab.location.href = url;
  } else {
    const action = { label: text.openLink, run: () => openTab(url) };
    toast({ message: text.tabBlocked, detail: host, action });
  }
}
