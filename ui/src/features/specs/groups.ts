import * as z from "zod/mini";
import type { Drift, FileChange, SpecRef, SpecReview } from "../../host/generated";
import { remembered } from "../../model/remembered";

export const groupsBySpec = remembered("changes.bySpec", z.boolean(), true);

export type GroupedRow<File = FileChange> =
  | { kind: "file"; key: string; file: File }
  | { kind: "spec"; key: string; spec?: SpecRef; status?: "drifted" | "confirmed" }
  | { kind: "drift"; key: string; drift: Drift };

const fileRow = <File extends FileChange>(file: File): GroupedRow<File> => ({
  kind: "file",
  key: file.path,
  file,
});

export function grouped<File extends FileChange>(
  files: File[],
  review: SpecReview,
): GroupedRow<File>[] {
  const rest = new Map(files.map((file) => [file.path, file]));
  const changed = new Set(files.flatMap((file) => [file.path, file.oldPath]));
  const drifts = new Map(review.drifted.map((drift) => [drift.path, drift]));
  const confirmed = new Set(review.confirmed.map((drift) => drift.path));
  const rows: GroupedRow<File>[] = [];
  const add = (spec: SpecRef, own: File[]) => {
    const drift = drifts.get(spec.path);
    const status = drift ? "drifted" : confirmed.has(spec.path) ? "confirmed" : undefined;
    rows.push({ kind: "spec", key: `/spec/${spec.path}`, spec, status });
    // A claim, or a change that holds less, is answered where its words are shown.
    if (drift && drift.claims.length + drift.loosened.length === 0)
      rows.push({ kind: "drift", key: `/drift/${spec.path}`, drift });
    drifts.delete(spec.path);
    for (const file of own) {
      rows.push(fileRow(file));
      rest.delete(file.path);
    }
  };
  for (const group of review.groups) {
    const own = group.files.flatMap((path) => rest.get(path) ?? []);
    if (own.length > 0) add(group.spec, own);
  }
  // A file stands under its closest spec, but may leave others behind too.
  for (const drift of drifts.values()) {
    if (drift.files.some((path) => changed.has(path))) add(drift, []);
  }
  if (rows.length > 0 && rest.size > 0) rows.push({ kind: "spec", key: "/none" });
  return [...rows, ...[...rest.values()].map(fileRow)];
}
