import { spawnSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { test, type Window } from "../harness";
import type { Folder } from "../harness/folder";
import type { Machine } from "../harness/machine";
import { scale } from "./inputs";
import { ROWS, type Row } from "./report";

/** Fewer than three would count the first, which may read its files from the disk. */
export const ROUNDS = scale === 1 ? 5 : 3;

/** For a measure that has no size. */
export const unscaled = test.runIf(scale === 1);

export const median = (values: number[]) =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function millis(work: () => unknown) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** The median of each measure. They take turns, so a busy moment costs all of them alike. */
export async function medians(...measures: ((round: number) => Promise<number>)[]) {
  const samples = measures.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, measure] of measures.entries()) samples[index].push(await measure(round));
  }
  return samples.map(median);
}

export function program(machine: Machine, folder: Folder, name: string, ...args: string[]) {
  const options = { cwd: folder.path, env: machine.env, maxBuffer: 1 << 30 };
  const { status, stderr, error } = spawnSync(name, args, options);
  if (status !== 0) throw new Error(`${name} failed: ${error ?? stderr}`);
}

export function record(row: Row) {
  appendFileSync(ROWS, `${JSON.stringify(row)}\n`);
}

/**
 * Clicks, and gives the time until each condition holds and has been painted. The clock runs in the
 * page, so the driver's round trips are not counted.
 */
export async function paintedAfter(
  app: Window,
  button: Pick<Window, "appears">,
  ...conditions: string[]
) {
  return app.driver.executeScript<number[]>(
    `const frame = () => new Promise(requestAnimationFrame);
     const has = (selector, text = "") =>
       [...document.querySelectorAll(selector)].some((it) => it.textContent.includes(text));
     const press = (it) => it?.dispatchEvent(new MouseEvent("mousedown", { bubbles: true }));
     const pressTab = (name) => {
       const tab = [...document.querySelectorAll("[role=tab]")].find((it) => it.textContent.startsWith(name));
       if (tab) window.tabPressedAfter ??= performance.now() - began;
       press(tab);
     };
     const began = performance.now();
     press(arguments[0]);
     arguments[0].click();
     return Promise.all([${conditions.map((it) => `() => ${it}`)}].map(async (holds) => {
       do await frame(); while (!holds());
       await new Promise(setTimeout);
       return performance.now() - began;
     }));`,
    await button.appears(),
  );
}
