import { expect, test } from "vitest";
import { costOf, parseAmount } from "./amounts";

test("an amount is read as people type it, or not at all", () => {
  for (const typed of ["2.5", " $2.50 ", "2,50", "２．５", "2.5 $"]) {
    expect(parseAmount(typed), typed).toBe(2.5);
  }
  for (const typed of ["", "-1", "1,000", "1e3", "0x10", "five", "9".repeat(400)]) {
    expect(parseAmount(typed), typed).toBeUndefined();
  }
});

test("only what was free reads as free", () => {
  expect(costOf({ cost: 0, someCostUnknown: false })).toMatch(/0.00(?!\d)/);
  expect(costOf({ cost: 0, someCostUnknown: true })).toBe("Unknown");
  expect(costOf({ cost: 1.5, someCostUnknown: true })).toMatch(/^≥ .*1.50/);
  expect(costOf({ cost: 0.00001, someCostUnknown: false })).toMatch(/^< .*0.0001/);
});
