import { expect, test } from "vitest";
import { completed, tokenAt } from "./token";

const at = (marked) => [marked.replace("|", ""), marked.indexOf("|")];

test.each([
  ["@|", ""],
  ["see (@src/ca|)", "src/ca"],
  ["one\n@資料|", "資料"],
  ["/comp|", "comp"],
  ["mail a@example|", undefined],
  ["look in /usr|", undefined],
  ["@cart.js |", undefined],
])("%j asks for %j", (marked, query) => {
  expect(tokenAt(...at(marked))?.query).toBe(query);
});

test("a choice replaces the whole word, and a name with a space is quoted", () => {
  const [text, caret] = at("Read @no|tes first");
  expect(completed(text, tokenAt(text, caret), "my notes.md")).toEqual({
    text: 'Read @"my notes.md" first',
    caret: 20,
  });
});
