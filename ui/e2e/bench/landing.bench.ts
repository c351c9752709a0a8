import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { calls, expect, says, test } from "../harness";
import { Folder } from "../harness/folder";
import { binary } from "../harness/machine";
import { dial, serve } from "./client";
import { manyFiles, scale, upTo } from "./inputs";
import { medians, millis, program, record } from "./measure";

const CHECK = "test -e node_modules/ready && ! git grep -q forbidden -- pkg0/mod0";
const COMMANDS = 20;
/** A file's time says nothing of its content until it is this old. */
const SETTLING_MS = 2_500;

const rest = () => new Promise((go) => setTimeout(go, SETTLING_MS));

test("landing: a second one", async ({ machine }) => {
  const project = manyFiles(machine);
  const setup = "mkdir -p node_modules && touch node_modules/ready";
  project.write({
    ".git/info/exclude": "node_modules\n.signalbox\n",
    ".signalbox/project.toml": `setup = "${setup}"\ncheck = "${CHECK}"\n`,
    "node_modules/ready": "",
  });
  await serve(machine);
  const call = await dial(machine, project);
  await machine.signalbox("-C", project.path, "trust");
  const { path } = await machine.signalbox("-C", project.path, "workspace", "new", "task");
  const task = new Folder(path, machine.env);
  const land = async (round: number) => {
    task.write({ [`pkg1/mod1/new${round}.ts`]: "export {};\n" });
    // The base has moved, so there is a merge to make.
    project.write({ [`pkg2/mod2/new${round}.ts`]: "export {};\n" });
    project.git("add", "--all");
    project.git("commit", "--quiet", "--message", "Move on");
    return millis(async () => {
      const { kind } = await call<{ kind: string }>("workspace.land", { workspace: "task" });
      expect(kind).toBe("landed");
    });
  };
  await land(-1);

  const alone = () => millis(() => program(machine, project, "bash", "-c", CHECK));
  const [landing, check] = await medians(land, alone);
  const measure = "What a second landing adds to its check, 20,000 files";
  record({ measure, value: landing - check, unit: "ms", target: 1_000 });
});

test("landing: collisions", async ({ machine }) => {
  const count = 100 * scale;
  const lines = (changed?: number) => upTo(4 * count).map((n) => `${n === changed ? "new" : n}\n`);
  const project = machine.repository("shared", { "shared.txt": lines().join("") });
  await serve(machine);
  const call = await dial(machine, project);
  const tasks: Folder[] = [];
  for (const n of upTo(count)) {
    const { path } = await call<{ path: string }>("workspace.create", { name: `task${n}` });
    tasks.push(new Folder(path, machine.env));
  }
  const ask = () =>
    millis(async () => expect(await call("workspace.conflicts")).toHaveLength(count / 2));
  const afterEdits = async (round: number) => {
    // Each changes a line that one other changes too, so that every pair has to be merged.
    for (const [n, task] of tasks.entries()) {
      const text = lines(8 * Math.floor(n / 2)).join("");
      task.write({ "shared.txt": text.replace("new", `task ${n}, round ${round}`) });
    }
    await rest();
    return ask();
  };

  const [first, again] = await medians(afterEdits, ask);
  const measure = "Collisions, 100 workspaces that share a file";
  record({ measure, value: first, unit: "ms", target: 2_000 });
  record({ measure: "The same, asked again", value: again, unit: "ms", target: 50 });
});

test("landing: a command's changes", async ({ machine, model }) => {
  const projects = [manyFiles(machine), machine.repository("small", { "a.txt": "a\n" })];
  await serve(machine);
  for (const { path } of projects) await machine.signalbox("-C", path, "workspace", "new", "task");
  await rest();
  const turn = (project: Folder, count: number) => async () => {
    const commands = upTo(count).map((n) => calls("shell", { command: `echo ${n}` }));
    await model.script([...commands, says("Ran them all.")]);
    const options = { cwd: project.path, env: machine.env };
    const args = ["run", "-w", "task", "Go"];
    return millis(() => promisify(execFile)(binary("signalbox"), args, options));
  };

  const turns = projects.flatMap((project) => [turn(project, COMMANDS), turn(project, 0)]);
  const [large, largeIdle, small, smallIdle] = await medians(...turns);
  const value = (large - largeIdle - (small - smallIdle)) / COMMANDS;
  const measure = "What telling a command's changes apart adds to it, 20,000 files";
  record({ measure, value, unit: "ms", target: 10 });
});
