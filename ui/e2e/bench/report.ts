import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export type Row = {
  measure: string;
  value: number;
  unit: "ms" | "MiB" | "%";
  baseline?: [name: string, value: number];
  /** The most that is allowed: times the baseline if there is one, else in `unit`. */
  target: number;
};

export const ROWS = join(import.meta.dirname, "../../../target/bench.jsonl");

const figure = (value: number) => (value < 10 ? value.toPrecision(2) : value.toFixed(0));

export function setup() {
  writeFileSync(ROWS, "");
}

export function teardown() {
  const lines = readFileSync(ROWS, "utf8").split("\n").filter(Boolean);
  console.log("\n| Measure | Signalbox | Baseline | Ratio | Target | Met |");
  console.log("|---|---|---|---|---|---|");
  for (const line of lines) {
    const { measure, value, unit, baseline, target }: Row = JSON.parse(line);
    const ratio = value / (baseline?.[1] ?? 1);
    const against = baseline
      ? [`${baseline[0]}: ${figure(baseline[1])} ${unit}`, `${ratio.toFixed(2)}×`, `${target}×`]
      : ["", "", `${target} ${unit}`];
    const met = ratio <= target ? "yes" : "**no**";
    console.log(`| ${[measure, `${figure(value)} ${unit}`, ...against, met].join(" | ")} |`);
  }
  console.log(`\nAs JSON: ${ROWS}`);
}
