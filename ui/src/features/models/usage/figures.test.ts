import { expect, test } from "vitest";
import { cacheHits, roundedUp } from "./figures";

test("cache hits are a part of the prompts, not of the replies", () => {
  expect(cacheHits({ input: 10, cacheWrite: 15, cacheRead: 75, output: 900 })).toMatch(/^75/);
});

test("amounts round up to a round one", () => {
  expect([0, 0.03, 0.2, 1.01, 7, 45_000].map(roundedUp)).toEqual([1, 0.05, 0.2, 2, 10, 50_000]);
});
