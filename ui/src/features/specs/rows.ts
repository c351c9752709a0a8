import type { RelPath, SpecRow } from "../../host/generated";

export interface Row {
  spec: SpecRow;
  /** Absent without children. */
  open?: boolean;
  /** Shown only because something below it is wanted. */
  faint?: boolean;
}

export function unfolded(specs: SpecRow[], folded: ReadonlySet<RelPath>): Row[] {
  const rows: Row[] = [];
  let hiddenBelow = Number.POSITIVE_INFINITY;
  specs.forEach((spec, index) => {
    if (spec.depth > hiddenBelow) return;
    const hasChildren = (specs[index + 1]?.depth ?? 0) > spec.depth;
    const open = hasChildren ? !folded.has(spec.path) : undefined;
    hiddenBelow = open === false ? spec.depth : Number.POSITIVE_INFINITY;
    rows.push({ spec, open });
  });
  return rows;
}

/** The wanted specs, each under its ancestors. */
export function narrowed(specs: SpecRow[], wanted: (spec: SpecRow) => boolean): Row[] {
  const rows: Row[] = [];
  let depthBelow = 0;
  for (const spec of specs.toReversed()) {
    const faint = !wanted(spec);
    if (faint && spec.depth >= depthBelow) continue;
    rows.push({ spec, faint });
    depthBelow = spec.depth;
  }
  return rows.reverse();
}

export function matching(filter: string): (spec: SpecRow) => boolean {
  const words = filter.toLowerCase().split(/\s+/);
  return ({ title, id, path, status, labels }) => {
    const all = [title, id, path, status, labels].join(" ").toLowerCase();
    return words.every((word) => all.includes(word));
  };
}
