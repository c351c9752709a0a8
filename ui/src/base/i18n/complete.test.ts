import { expect, test } from "vitest";
import { LANGUAGES } from "./catalogue";

const english = import.meta.glob<unknown>("../../**/messages.ts", { eager: true, import: "text" });
const others = import.meta.glob<unknown>("../../**/messages.*.ts", {
  eager: true,
  import: "default",
});

/** Each message by its path. Unlike the types, this looks inside lists and maps too. */
function leaves(value: unknown, path = ""): [string, unknown][] {
  if (typeof value !== "object" || value === null) return [[path, value]];
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return entries.flatMap(([key, inner]) => leaves(inner, `${path}.${key}`));
}

const shape = (messages: unknown) =>
  leaves(messages)
    .map(([path, value]) => `${path}: ${typeof value}`)
    .sort();

/** A name, such as "Anthropic Messages", stays as it is. A sentence does not. */
const isEnglish = (text: string) => /[a-z]{2} [a-z]{2}/.test(text) && !/[^ -~\s]/.test(text);

const cases = Object.keys(LANGUAGES)
  .filter((language) => language !== "en")
  .flatMap((language) => Object.keys(english).map((file) => [file, language] as const));

test.each(cases)("%s is whole in %s", (file, language) => {
  const translation = others[file.replace(/ts$/, `${language}.ts`)];
  expect(translation, `add messages.${language}.ts beside it`).toBeDefined();
  expect(shape(translation)).toEqual(shape(english[file]));
  expect(
    leaves(translation).filter(([, text]) => typeof text === "string" && isEnglish(text)),
  ).toEqual([]);
});
