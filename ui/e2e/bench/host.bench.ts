import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../harness";
import { binary, stop } from "../harness/machine";
import { dial, serve } from "./client";
import { changeMany, manyFiles, manySpecs, scale } from "./inputs";
import { medians, millis, program, record, unscaled } from "./measure";
import { peakRss, pss } from "./processes";
import { TARGET } from "./report";

unscaled("download", () => {
  const folder = join(TARGET, "installers");
  const deb = readdirSync(folder).find((name) => name.endsWith(".deb")) ?? expect.fail("no .deb");
  const value = statSync(join(folder, deb)).size / 1e6;
  record({ measure: "The `.deb`, with both binaries", value, unit: "MB", target: 25 });
});

unscaled("start", async ({ machine }) => {
  const [value, node] = await medians(
    async () => {
      const began = performance.now();
      const host = await serve(machine);
      const ready = performance.now() - began;
      await stop(host);
      return ready;
    },
    () => millis(() => program(machine, machine.home, "node", "-e", "0")),
  );
  const baseline: [string, number] = ["`node -e 0`", node];
  record({ measure: "Launch to host ready", value, unit: "ms", baseline, target: 1.5 });

  const host = await serve(machine);
  await dial(machine, machine.repository("small", { "a.txt": "a\n" }));
  record({ measure: "Idle host, PSS", value: pss([host.pid ?? 0]), unit: "MiB", target: 20 });
});

test("many files", async ({ machine }) => {
  const project = manyFiles(machine);
  const host = await serve(machine);
  const call = await dial(machine, project);

  let slowestAnswer = 0;
  const create = async (round: number) => {
    let made = false;
    const making = millis(() => call("workspace.create", { name: `task${round}` }));
    making.finally(() => (made = true));
    while (!made) {
      slowestAnswer = Math.max(slowestAnswer, await millis(() => call("project.list")));
      await Promise.race([making, new Promise((go) => setTimeout(go, 50))]);
    }
    return making;
  };
  const addWorktree = (round: number) => {
    const place = join(machine.root, `plain${round}`);
    return millis(() => program(machine, project, "git", "worktree", "add", "--quiet", place));
  };
  const [value, git] = await medians(create, addWorktree);
  const measure = "New workspace, 20,000 files";
  record({ measure, value, unit: "ms", baseline: ["`git worktree add`", git], target: 1.1 });
  record({ measure: "Slowest other call meanwhile", value: slowestAnswer, unit: "ms", target: 20 });

  const folder = project.worktrees().find((it) => it.path.endsWith("task0")) ?? expect.fail();
  changeMany(folder);
  const changes = () => call<{ files: [] }>("workspace.changes", { workspace: "task0" });
  expect((await changes()).files).toHaveLength(1_000 * scale);
  const [listed, status] = await medians(
    () => millis(changes),
    () =>
      millis(() => {
        program(machine, folder, "git", "status", "--porcelain");
        program(machine, folder, "git", "diff", "--numstat");
      }),
  );
  record({
    measure: "Changes list, 1,000 files, asked again",
    value: listed,
    unit: "ms",
    baseline: ["`git status` and `git diff --numstat`", status],
    target: 1.5,
  });

  const query = "value_19999_7 ";
  const search = () => call<{ matches: [] }>("search.text", { workspace: "default", query });
  expect((await search()).matches).toHaveLength(1);
  const [found, rg] = await medians(
    () => millis(search),
    () => millis(() => program(machine, project, "rg", "--fixed-strings", query, ".")),
  );
  const searched = "Text search, 20,000 files";
  record({ measure: searched, value: found, unit: "ms", baseline: ["`rg`", rg], target: 1.5 });
  record({ measure: "The host's peak RSS over those", value: peakRss(host.pid ?? 0), unit: "MiB" });

  const define = (nth: number) =>
    call<{ locations: [] }>("code.definition", {
      workspace: "task0",
      name: `value_${19_999 - nth}_7`,
    });
  record({
    measure: "Go to definition, 20,000 files, the first",
    value: await millis(() => define(99)),
    unit: "ms",
  });
  expect((await define(98)).locations).toHaveLength(1);
  const [defined, grepped] = await medians(
    (round) => millis(() => define(round)),
    () => millis(() => program(machine, project, "rg", "--fixed-strings", query, ".")),
  );
  record({ measure: "The same, once indexed", value: defined, unit: "ms", target: 100 });
  record({
    measure: "The same, against a search",
    value: defined,
    unit: "ms",
    baseline: ["`rg`", grepped],
  });
});

test("many specs", async ({ machine }) => {
  const project = manySpecs(machine);
  const [value, rg] = await medians(
    () => millis(() => program(machine, project, binary("signalbox"), "spec", "graph", "--json")),
    () => millis(() => program(machine, project, "rg", "--count", "^id:", ".")),
  );
  const baseline: [string, number] = ["`rg -c '^id:'`", rg];
  record({ measure: "10,000 specs, from a cold start", value, unit: "ms", baseline, target: 4 });

  const host = await serve(machine);
  await (await dial(machine, project))("spec.tree", { workspace: "default" });
  const peak = peakRss(host.pid ?? 0);
  record({ measure: "10,000 specs, the host's peak RSS", value: peak, unit: "MiB" });
});
