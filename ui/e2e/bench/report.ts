import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scale } from "./inputs";

export type Row = {
  measure: string;
  value: number;
  unit: "ms" | "MiB" | "MB" | "%" | "characters";
  baseline?: [name: string, value: number];
  /** The most that is allowed: times the baseline if there is one, else in `unit`. */
  target?: number;
};

export const TARGET = join(import.meta.dirname, "../../../target");
const STATED_ROWS = join(TARGET, "bench.jsonl");
export const ROWS = scale === 1 ? STATED_ROWS : join(TARGET, `bench-${scale}.jsonl`);

const figure = (value: number) => (value < 10 ? value.toPrecision(2) : value.toFixed(0));
const verdict = (met: boolean) => (met ? "yes" : "**no**");

function read(file: string): Row[] {
  const lines = readFileSync(file, { encoding: "utf8", flag: "a+" }).split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

function measured({ measure, value, unit, baseline }: Row) {
  const against = baseline
    ? [`${baseline[0]}: ${figure(baseline[1])} ${unit}`, `${(value / baseline[1]).toFixed(2)}×`]
    : ["", ""];
  return [measure, `${unit === "MB" ? value.toFixed(1) : figure(value)} ${unit}`, ...against];
}

function againstTarget({ value, unit, baseline, target }: Row) {
  if (target === undefined) return ["", ""];
  const met = verdict(value / (baseline?.[1] ?? 1) <= target);
  return [baseline ? `${target}×` : `${target} ${unit}`, met];
}

function growth({ measure, value }: Row) {
  const stated = read(STATED_ROWS).find((row) => row.measure === measure)?.value;
  return stated ? [`${(value / stated).toFixed(1)}×`, verdict(value / stated <= scale)] : ["", ""];
}

export function setup() {
  writeFileSync(ROWS, "");
}

export function teardown() {
  const [size, last, judge] =
    scale === 1 ? ["Measure", "Target", againstTarget] : [`At ${scale} times`, "Growth", growth];
  console.log(`\n| ${size} | Signalbox | Baseline | Ratio | ${last} | Met |`);
  console.log("|---|---|---|---|---|---|");
  for (const row of read(ROWS)) console.log(`| ${[...measured(row), ...judge(row)].join(" | ")} |`);
  console.log(`\nAs JSON: ${ROWS}`);
}
