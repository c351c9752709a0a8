export function download(name: string, content: string): void {
  const href = URL.createObjectURL(new Blob([content], { type: "text/markdown" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // Safari reads it only once the person has agreed.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
