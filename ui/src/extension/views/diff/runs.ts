import type { Span, TokenClass } from "../../../host/generated";

export interface Run {
  from: number;
  text: string;
  token: TokenClass | undefined;
  marked: boolean;
}

/** Cuts text wherever its colour or its word highlight changes. Both lists are sorted. */
export function runsOf(text: string, spans: Span[], words: [number, number][] = []): Run[] {
  const runs: Run[] = [];
  let nextSpan = 0;
  let nextWord = 0;
  for (let from = 0; from < text.length; ) {
    while ((spans[nextSpan]?.[1] ?? text.length) <= from) nextSpan++;
    while ((words[nextWord]?.[1] ?? text.length) <= from) nextWord++;
    const [spanFrom = text.length, spanTo = text.length, token] = spans[nextSpan] ?? [];
    const [wordFrom = text.length, wordTo = text.length] = words[nextWord] ?? [];
    const coloured = spanFrom <= from;
    const marked = wordFrom <= from;
    const to = Math.min(coloured ? spanTo : spanFrom, marked ? wordTo : wordFrom);
    runs.push({ from, text: text.slice(from, to), token: coloured ? token : undefined, marked });
    from = to;
  }
  return runs;
}
