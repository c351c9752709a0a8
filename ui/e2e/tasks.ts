// Steps for the tests that take one task from its first turn to its landing.
import { calls, expect, Key, type Page, says, type Window } from "./harness";
import type { Folder } from "./harness/folder";
import type { ScriptedModel } from "./harness/model";
import { askToLand, shows, startTask } from "./steps";

export const TASK = "Change the shop";

type Files = Record<string, string>;

export const writes = (files: Files) =>
  Object.entries(files).map(([path, content]) => calls("write", { path, content }));

export const runs = (command: string) => calls("shell", { command });

/** Opens the project, runs one turn of these steps in a new task, and returns the task's folder. */
export async function finishedTask(
  { app, model }: { app: Window; model: ScriptedModel },
  project: Folder,
  steps: Parameters<ScriptedModel["script"]>[0],
  env?: Record<string, string>,
) {
  await model.script(Array(8).fill(says(TASK)), "Write the commit message");
  await model.script([...steps, says("Done.")]);
  await app.start({ path: project.path, env });
  await startTask(app, TASK);
  await app.label("Receipt").appears();
  return worktreeOf(project);
}

/** The folder of a project's one task. */
export function worktreeOf(project: Folder) {
  const ofTasks = project.worktrees().filter((each) => each.git("branch", "--show-current"));
  const [task] = ofTasks;
  if (!task) throw new Error("The task has no worktree.");
  return task;
}

/** Sends the chat another message, and waits for its receipt, the `count`th. */
export async function nextTurn(app: Page, message: string, count: number) {
  await app.css("textarea").fill(message + Key.ENTER);
  await expect.poll(() => app.label("Receipt").all()).toHaveLength(count);
}

/** Asks to land, confirms, and waits until the dialog says this. */
export async function land(app: Page, outcome: string | RegExp) {
  await (await askToLand(app)).click();
  await shows(app.role("dialog"), outcome);
}

/** Gives the project a remote named origin, which is a folder, and pushes main to it. */
export function addOrigin(project: Folder, bare: Folder) {
  bare.git("init", "--bare");
  project.git("remote", "add", "origin", bare.path);
  project.git("push", "--set-upstream", "origin", "main");
  return bare;
}

export const subjects = (repository: Folder, branch = "main") =>
  repository.git("log", "--format=%s", branch).split("\n");
