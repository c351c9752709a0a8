import { text } from "./messages";

/** A page that came over plain HTTP, as on a tailnet, has no `navigator.clipboard`. */
export async function writeClipboard(value: string): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(value);
  function fill(event: ClipboardEvent) {
    event.stopPropagation();
    event.preventDefault();
    event.clipboardData?.setData("text/plain", value);
  }
  window.addEventListener("copy", fill, true);
  const copied = document.execCommand("copy");
  window.removeEventListener("copy", fill, true);
  if (!copied) throw new Error(text.notCopied);
}
