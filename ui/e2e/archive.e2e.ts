// An archive asks before it ends a program, and a restore brings back what git alone would not.
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, Key, test } from "./harness";
import { fromWorkspaceMenu, inbox, openTerminal, pictures, shows } from "./steps";
import { finishedTask, writes } from "./tasks";

const CHANGE = writes({ "cart.js": "task\n" });

test("archiving asks before it ends an editor in the task's terminal", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": "base\n" });
  const task = await finishedTask({ app, model }, shop, CHANGE);
  const screen = await openTerminal(app);
  await app.press("vim --clean -n cart.js", Key.ENTER);
  await shows(screen, /task\s+~/);
  const dialog = app.role("dialog");

  await fromWorkspaceMenu(app, "Archive");
  await shows(dialog, /ends what still runs in them: vim/);
  await pictures(app, "archive-busy");
  await dialog.role("button", "Cancel").click();
  await app.label("Terminal input").type("A still here");
  await shows(screen, "task still here");

  await fromWorkspaceMenu(app, "Archive");
  await dialog.role("button", "End and archive").click();
  await inbox(app).role("button", "Archived (1)").appears();
  expect(existsSync(task.path)).toBe(false);
});

test("empty folders and files marked as to be added return from an archive", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": "base\n" });
  const task = await finishedTask({ app, model }, shop, CHANGE);
  mkdirSync(join(task.path, "uploads/new"), { recursive: true });
  task.write({ "coupons.js": "soon\n" }).git("add", "--intent-to-add", "coupons.js");
  const status = task.git("status", "--porcelain=v2");

  await fromWorkspaceMenu(app, "Archive");
  await app.role("status").role("button", "Restore").click();
  await shows(app.role("status"), "is back");

  expect(task.git("status", "--porcelain=v2")).toBe(status);
  expect(existsSync(join(task.path, "uploads/new"))).toBe(true);
});
