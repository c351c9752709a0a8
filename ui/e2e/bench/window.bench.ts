import { rmSync } from "node:fs";
import { join } from "node:path";
import { test, type Window } from "../harness";
import type { Folder } from "../harness/folder";
import type { Machine } from "../harness/machine";
import { goTo, inbox } from "../steps";
import { changeMany, longFiles, manyFiles, manySpecs, scatterChanges } from "./inputs";
import { median, paintedAfter, ROUNDS, record } from "./measure";

/** Each round has a new process and no remembered view, so nothing is cached in memory. */
async function inFreshWindows(
  { app, machine }: { app: Window; machine: Machine },
  project: Folder,
  targets: Record<string, number>,
  round: () => Promise<number[]>,
) {
  const rounds: number[][] = [];
  while (rounds.length < ROUNDS) {
    await app.start({ path: project.path });
    await app.driver.manage().setTimeouts({ script: 600_000 });
    await app.label("Task").appears();
    rounds.push(await round());
    await app.quit();
    rmSync(join(machine.data.path, "signalbox.db"));
  }
  Object.entries(targets).forEach(([measure, target], nth) => {
    record({ measure, value: median(rounds.map((times) => times[nth])), unit: "ms", target });
  });
}

const projectFolder = (app: Window) => inbox(app).text("Project folder");
const CHANGED = "[aria-label='Changed files']";

test("a long file in the window", async ({ app, machine }) => {
  const targets = { "A 50,000-line file: text": 150, "A 50,000-line file: colours": 500 };
  await inFreshWindows({ app, machine }, longFiles(machine), targets, async () => {
    await goTo(app, "Project folder");
    await app.role("tab", "Files").click();
    const file = app.role("tree").title("huge.ts");
    return paintedAfter(
      app,
      file,
      `has(".cm-line", "value_0_1")`,
      `has(".cm-line .token-keyword")`,
    );
  });
});

test("a long diff in the window", async ({ app, machine }) => {
  const project = longFiles(machine);
  scatterChanges(project);
  const targets = { "A 20,000-line diff with word highlights": 500 };
  await inFreshWindows({ app, machine }, project, targets, async () => {
    await goTo(app, "Project folder");
    await app.css(CHANGED).title("scattered.ts").appears();
    return paintedAfter(
      app,
      app.role("tab", /^Review/),
      `has("[data-review] code [class*=_word]")`,
    );
  });
});

test("many changes in the window", async ({ app, machine }) => {
  const project = manyFiles(machine);
  changeMany(project);
  const targets = { "1,000 changed files: the list": 300, "1,000 changed files: the review": 300 };
  await inFreshWindows({ app, machine }, project, targets, async () => {
    await machine.signalbox("-C", project.path, "changes");
    const [list] = await paintedAfter(app, projectFolder(app), `has("${CHANGED}", ".ts")`);
    const tab = app.role("tab", /^Review/);
    return [list, ...(await paintedAfter(app, tab, `has("[data-review] [data-change]")`))];
  });
});

test("many specs in the window", async ({ app, machine }) => {
  // The tab is pressed as soon as it is there, while the workspace's first snapshot is being taken.
  const shown = `(pressTab("Specs"), has("[role=tree][aria-label=Specs] [role=treeitem]"))`;
  const targets = {
    "10,000 specs, cold: the tree, from its tab": 600,
    "10,000 specs, cold: the tree, from opening the workspace": 600,
  };
  await inFreshWindows({ app, machine }, manySpecs(machine), targets, async () => {
    const [all] = await paintedAfter(app, projectFolder(app), shown);
    return [all - (await app.driver.executeScript<number>("return tabPressedAfter")), all];
  });
});
