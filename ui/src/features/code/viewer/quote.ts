/** The longest quote. Of a longer selection only the place is given, for the agent to read. */
const MAX_QUOTED = 20_000;

export function quoted(path: string, lines?: { line: number; endLine: number }, code = ""): string {
  const { line, endLine } = lines ?? {};
  const place = `${path}${line ? `:${line}` : ""}${endLine !== line ? `-${endLine}` : ""}`;
  if (!code.trim() || code.length > MAX_QUOTED) return `${place} `;
  // The fence is longer than any run of backticks inside it.
  const fence = "`".repeat(Math.max(2, ...(code.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${place}\n${fence}${path.match(/\.(\w+)$/)?.[1] ?? ""}\n${code.trimEnd()}\n${fence}\n`;
}
