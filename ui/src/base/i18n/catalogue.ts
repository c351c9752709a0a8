/** Each language by its own name. */
export const LANGUAGES = { en: "English", "zh-CN": "简体中文" };
export type Language = keyof typeof LANGUAGES;
export type LanguageChoice = Language | "system";

const HINT = "language";

export function languageFor(choice: string | null | undefined): Language {
  if (choice === "en" || choice === "zh-CN") return choice;
  const known = globalThis.navigator?.languages?.find((tag) => /^(en|zh)\b/.test(tag));
  return known?.startsWith("zh") ? "zh-CN" : "en";
}

/**
 * Messages are chosen as modules load, before the host has said which language the person wants.
 * So the webview keeps a copy of that choice for the next load.
 */
export const language = languageFor(globalThis.window?.localStorage.getItem(HINT));
export const hintLanguage = (choice: LanguageChoice) => localStorage.setItem(HINT, choice);

/**
 * Picks a folder's messages in the person's language. A translation is a file beside the English
 * one, such as `messages.zh-CN.ts`, whose default export `satisfies Messages`.
 */
export function translated<Messages>(english: Messages, files: Record<string, Messages>): Messages {
  return files[`./messages.${language}.ts`] ?? english;
}

/** A count, with its thousands marked. Most have none, and the formatter is slow to start. */
export const whole = (count: number, locale?: string) =>
  count < 1000 ? String(count) : count.toLocaleString(locale);

/** A count with its English noun: "1 file", "1,200 files". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${whole(count, "en")} ${count === 1 ? one : many}`;
}
