import type { Folder } from "../harness/folder";
import type { Machine } from "../harness/machine";

/** Multiplies every input's size. */
export const scale = Number(process.env.SIGNALBOX_BENCH_SCALE ?? 1);

export const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);

function source(lines: number, file: number, word = (_line: number) => "old") {
  const line = (n: number) =>
    `export const value_${file}_${n} = compute(${n}, "${word(n)}-${(n * 6151) % 9973}");\n`;
  return upTo(lines).map(line).join("");
}

function packed(machine: Machine, name: string, files: [string, string][]) {
  machine.home.git("config", "--global", "gc.auto", "0");
  const repository = machine.folder(name, Object.fromEntries(files));
  repository.git("init");
  repository.git("add", "--all");
  repository.git("commit", "--quiet", "--message", "Start");
  repository.git("repack", "-adq");
  return repository;
}

const placeOf = (n: number) => `pkg${Math.floor(n / 1000)}/mod${Math.floor(n / 50) % 20}/f${n}.ts`;

export function smallFiles(machine: Machine, count: number) {
  const files = upTo(count).map((n): [string, string] => [`f${n}.ts`, source(20, n)]);
  return packed(machine, "small", files);
}

/** 20,000 files of 20 lines. */
export function manyFiles(machine: Machine) {
  const files = upTo(20_000 * scale).map((n): [string, string] => [placeOf(n), source(20, n)]);
  return packed(machine, "many", files);
}

/** Adds a line to one in twenty of them. */
export function changeMany(folder: Folder) {
  for (const n of upTo(1_000 * scale).map((nth) => nth * 20)) {
    folder.write({ [placeOf(n)]: `${source(20, n)}// changed\n` });
  }
}

/** More of them would be over the viewer's limit. */
const MAX_LINES = 250_000;

export function longFiles(machine: Machine) {
  return packed(machine, "long", [
    ["huge.ts", source(Math.min(50_000 * scale, MAX_LINES), 0)],
    ["scattered.ts", source(20_000 * scale, 1)],
    ["small.ts", source(10, 2)],
  ]);
}

/** One word in every other line: 10,000 lines removed and 10,000 added. */
export function scatterChanges(folder: Folder) {
  folder.write({ "scattered.ts": source(20_000 * scale, 1, (n) => (n % 2 ? "old" : "new")) });
}

/** 10,000 specs in a tree ten wide, each with two dependencies, five claims and 2 KB of prose. */
export function manySpecs(machine: Machine) {
  const claims = upTo(5)
    .map((n) => `- Part ${n} holds, in [f${n}](/code.py#f${n}).\n`)
    .join("");
  const prose = "It has one job, and shows the other modules as little as it can.\n".repeat(30);
  const spec = (n: number): [string, string] => {
    const [parent, half, third] = [(n - 1) / 10, n / 2, n / 3].map(Math.floor);
    const links = n > 0 ? `parent: s${parent}\ndepends-on: [s${half}, s${third}]\n` : "";
    const fields = `id: s${n}\ntype: module-design\nstatus: active\ntitle: Spec ${n}\n${links}`;
    return [`m${Math.floor(n / 100)}/s${n}/SPEC.md`, `---\n${fields}---\n\n${prose}\n\n${claims}`];
  };
  return packed(machine, "specs", [
    ...upTo(10_000 * scale).map(spec),
    [
      "code.py",
      upTo(5)
        .map((n) => `def f${n}(): return ${n}\n`)
        .join(""),
    ],
  ]);
}
