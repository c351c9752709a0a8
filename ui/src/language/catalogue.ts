/**
 * Picks a folder's messages in the person's language. A translation is a file beside the English
 * one, such as `messages.zh-CN.ts`, whose default export `satisfies Messages`.
 */
export function translated<Messages>(english: Messages, files: Record<string, Messages>): Messages {
  for (const tag of globalThis.navigator?.languages ?? []) {
    const [language] = tag.split("-");
    if (language === "en") break;
    const found = files[`./messages.${tag}.ts`] ?? files[`./messages.${language}.ts`];
    if (found) return found;
  }
  return english;
}

/** For English messages: "1 file", "1,200 files". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}
