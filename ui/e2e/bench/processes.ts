// What Linux knows of a process and all that it started.
import { readdirSync, readFileSync } from "node:fs";

const read = (path: string) => {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    // It ended while the others were being read.
    return "";
  }
};

const threads = (pid: number) => readdirSync(`/proc/${pid}/task`).map((id) => `${pid}/task/${id}`);

export function family(pid: number): number[] {
  const children = threads(pid).flatMap((thread) => read(`${thread}/children`).match(/\d+/g) ?? []);
  return [pid, ...children.map(Number).flatMap(family)];
}

const sum = (values: number[]) => values.reduce((all, each) => all + each, 0);

/** Proportional set size, in MiB. */
export const pss = (pids: number[]) =>
  sum(pids.map((pid) => Number(/^Pss: +(\d+)/m.exec(read(`${pid}/smaps_rollup`))?.[1] ?? 0))) /
  1024;

/** The most that it has had in memory, shared pages too, in MiB. */
export const peakRss = (pid: number) =>
  Number(/^VmHWM:\s+(\d+)/m.exec(read(`${pid}/status`))?.[1] ?? 0) / 1024;

const TICK_MILLIS = 10;

/** Time on a core so far, of threads that have ended too. */
export function cpuMillis(pids: number[]) {
  const ticks = (pid: number) => read(`${pid}/stat`).split(") ").at(-1)?.split(" ").slice(11, 13);
  return sum(pids.flatMap((pid) => ticks(pid) ?? []).map(Number)) * TICK_MILLIS;
}
