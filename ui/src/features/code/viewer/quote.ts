/** Of a longer selection only its place is given; the agent can read it there. */
const MOST_QUOTED = 20_000;

export function quoted(path: string, lines?: { line: number; endLine: number }, code = ""): string {
  const { line, endLine } = lines ?? {};
  const place = `${path}${line ? `:${line}` : ""}${endLine !== line ? `-${endLine}` : ""}`;
  if (!code.trim() || code.length > MOST_QUOTED) return `${place} `;
  // The fence is longer than any run of backticks inside it.
  const fence = "`".repeat(Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${place}\n${fence}${path.match(/\.(\w+)$/)?.[1] ?? ""}\n${code.trimEnd()}\n${fence}\n`;
}
