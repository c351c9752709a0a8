/** The `@file` or `/command` that is being typed. `start` and `end` span it, with its sign. */
export interface Token {
  sign: "@" | "/";
  query: string;
  start: number;
  end: number;
}

/** The longest token. No path is longer, and the bound keeps a huge paste quick. */
const MAX_TOKEN_LENGTH = 300;

export function tokenAt(text: string, caret: number): Token | undefined {
  const before = text.slice(Math.max(0, caret - MAX_TOKEN_LENGTH), caret);
  const word = before.split(/[\s(]/).at(-1) ?? "";
  const start = caret - word.length;
  const sign = word[0];
  if (sign !== "@" && (sign !== "/" || start > 0)) return undefined;
  const end = caret + text.slice(caret).search(/[\s)]|$/);
  return { sign, query: word.slice(1), start, end };
}

/** The text with `name` in the token's place, and where the caret goes. */
export function completed(text: string, token: Token, name: string) {
  const head = `${text.slice(0, token.start)}${token.sign}${/\s/.test(name) ? `"${name}"` : name} `;
  return { text: head + text.slice(token.end).replace(/^ /, ""), caret: head.length };
}
