import { expect, test } from "vitest";
import { applyToLog } from "./log";
import { rowsOf } from "./rows";

const block = (text) => ({ kind: "text", text });
const call = (id, tool) => ({ kind: "call", id, tool, summary: "" });
const reply = (seq, ...parts) => ({ kind: "reply", seq, at: 0, model: "m", parts });
const result = (seq, id) => ({
  kind: "result",
  seq,
  call: id,
  failed: false,
  exitCode: null,
  edits: [],
});
const streaming = { items: [], draft: { blocks: [block("one"), block("tw")], activity: null } };

test("streaming replaces only the blocks after those that are kept", () => {
  const { items, draft } = applyToLog(streaming, {
    kind: "draft",
    keep: 1,
    blocks: [block("two")],
    activity: null,
  });
  expect(draft.blocks).toEqual([block("one"), block("two")]);
  expect(draft.blocks[0]).toBe(streaming.draft.blocks[0]);
  expect(items).toBe(streaming.items);
});

test("a reply empties the draft, and a result does not", () => {
  const blocksAfter = (item) => applyToLog(streaming, { kind: "item", item }).draft.blocks;
  expect(blocksAfter(reply(1))).toEqual([]);
  expect(blocksAfter(result(1, "a"))).toHaveLength(2);
});

test("items stand once each in log order, however they arrive", () => {
  const log = [1, 3, 2, 3].reduce(
    (before, seq) => applyToLog(before, { kind: "item", item: reply(seq) }),
    streaming,
  );
  expect(log.items.map(({ seq }) => seq)).toEqual([1, 2, 3]);
});

test("calls gather across replies until there is prose, even when their ids repeat", () => {
  const prose = (text) => ({ kind: "prose", text, blocks: [] });
  const rows = rowsOf([
    reply(1, call("0", "read")),
    result(2, "0"),
    reply(3, prose("\n"), call("0", "edit")),
    result(4, "0"),
    reply(5, prose("Done.")),
  ]);
  expect(rows.map(({ kind }) => kind)).toEqual(["steps", "prose"]);
  expect(rows[0].steps.map((step) => [step.tool, step.result.seq])).toEqual([
    ["read", 2],
    ["edit", 4],
  ]);
});
