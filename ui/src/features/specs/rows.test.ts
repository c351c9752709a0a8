import { expect, test } from "vitest";
import { matching, narrowed, type Row, unfolded } from "./rows";

const specs = ["shop", "-cart", "--coupons", "-pay", "--cards", "notes"].map((line) => {
  const id = line.replaceAll("-", "");
  return { id, title: id, path: `${id}.md`, depth: line.length - id.length };
});
const ids = (rows: Row[]) => rows.map(({ spec, faint }) => (faint ? `(${spec.id})` : spec.id));

test("a folded spec hides only what is below it", () => {
  const rows = unfolded(specs, new Set(["cart.md", "notes.md"]));
  expect(ids(rows)).toEqual(["shop", "cart", "pay", "cards", "notes"]);
  expect(rows.map((row) => row.open)).toEqual([true, false, true, undefined, undefined]);
});

test("a filter keeps the way down to each match", () => {
  expect(ids(narrowed(specs, matching(" CARDS .md")))).toEqual(["(shop)", "(pay)", "cards"]);
  expect(narrowed(specs, matching("nothing"))).toEqual([]);
});
