// Where a key takes the cursor, and what a selection covers.
import type { LineRow } from "../../../extension/views/diff/rows";
import type { Lines, RelPath } from "../../../host/generated";
import { type Cursor, isAt, type Spot, spotOf } from "../reading/reader";

export type Step = 1 | -1;

/** The review's files in order. A file has no lines while it is folded or loading. */
export interface DiffOutline {
  paths: RelPath[];
  linesOf(path: RelPath): LineRow[];
  /** Folded files are no stop between changes. */
  isFolded(path: RelPath): boolean;
}

export const indexOf = (lines: LineRow[], spot?: Spot) =>
  spot ? lines.findIndex((row) => isAt(row, spot)) : -1;

const on = (path: RelPath, row?: LineRow): Cursor => ({ path, spot: row && spotOf(row) });

export function byFile({ paths }: DiffOutline, { path }: Cursor, step: Step): Cursor {
  return { path: paths[paths.indexOf(path) + step] ?? path };
}

export function byLine(outline: DiffOutline, cursor: Cursor, step: Step): Cursor {
  const lines = outline.linesOf(cursor.path);
  const next = indexOf(lines, cursor.spot) + step;
  if (next >= -1 && next < lines.length) return on(cursor.path, lines[next]);
  const { path } = byFile(outline, cursor, step);
  if (path === cursor.path) return { path, spot: cursor.spot };
  return on(path, step > 0 ? undefined : outline.linesOf(path).at(-1));
}

export function extended(outline: DiffOutline, cursor: Cursor, step: Step): Cursor {
  const next = byLine(outline, cursor, step);
  const stays = next.path === cursor.path && next.spot;
  return stays ? { ...next, anchor: cursor.anchor ?? cursor.spot } : cursor;
}

export function byChange(outline: DiffOutline, cursor: Cursor, step: Step): Cursor {
  const starts = (path: RelPath) =>
    outline.linesOf(path).filter((row, at, all) => row.run && row.run !== all[at - 1]?.run);
  const lines = outline.linesOf(cursor.path);
  const here = lines[indexOf(lines, cursor.spot)]?.key ?? -1;
  const ahead = starts(cursor.path).filter(({ key }) => (key - here) * step > 0);
  const first = step > 0 ? 0 : -1;
  if (ahead.length > 0) return on(cursor.path, ahead.at(first));
  const file = outline.paths.indexOf(cursor.path);
  const beyond = outline.paths.filter((it, at) => (at - file) * step > 0 && !outline.isFolded(it));
  const path = beyond.at(first);
  return path === undefined ? cursor : on(path, starts(path).at(first));
}

export function selected(lines: LineRow[], { spot, anchor = spot }: Cursor): LineRow[] {
  const [head, tail] = [indexOf(lines, spot), indexOf(lines, anchor)];
  const ends = [head, tail < 0 ? head : tail];
  return head < 0 ? [] : lines.slice(Math.min(...ends), Math.max(...ends) + 1);
}

/** The lines that a comment on these rows covers: the new side, unless they were only removed. */
export function covered(rows: LineRow[]): Lines | undefined {
  const has = (change: string) => rows.some(({ line }) => line.change === change);
  const side = has("removed") && !has("added") ? "old" : "new";
  const numbers = rows.flatMap((row) => (side === "old" ? row.before : row.after) ?? []);
  const [line, endLine] = [numbers[0], numbers.at(-1)];
  return line && endLine ? { side, line, endLine } : undefined;
}
