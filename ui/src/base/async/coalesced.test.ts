import { expect, test } from "vitest";
import { coalesced } from "./coalesced";

test("calls made during a run become one more run, which sees the last value", async () => {
  const saved = [];
  let value = "a";
  const save = coalesced(async () => saved.push(value));
  const first = save();
  for (value of ["b", "c"]) save();
  await first;
  expect(saved).toEqual(["a", "c"]);
});

test("a failure does not block later runs", async () => {
  let runs = 0;
  const run = coalesced(async () => {
    if (++runs === 1) throw new Error("full");
  });
  await expect(run()).rejects.toThrow("full");
  await run();
  expect(runs).toBe(2);
});
