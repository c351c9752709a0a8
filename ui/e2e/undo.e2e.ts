// An undo takes out what the agent did, spares what the person did, and says why when it cannot.
import { existsSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, Key, says, test } from "./harness";
import type { Folder } from "./harness/folder";
import { fromPalette, pictures, reviewChanges, shows } from "./steps";
import { finishedTask, nextTurn, runs, writes } from "./tasks";

const has = (folder: Folder, path: string) => existsSync(join(folder.path, path));
const holds = (folder: Folder, path: string, text: string) =>
  expect.poll(() => folder.read(path)).toBe(text);

test("an undo lists what commands changed, and the person keeps a file", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": "base\n", "NOTES.md": "base\n" });
  const task = await finishedTask({ app, model }, shop, [
    ...writes({ "cart.js": "task\n" }),
    runs(
      "echo mine > NOTES.md; mkdir pages; for n in $(seq 300); do echo $n > pages/$n.html; done",
    ),
  ]);
  const dialog = app.role("dialog");

  await app.role("button", "Undo this turn").click();
  await shows(dialog, "301 of 301 files will be undone");
  expect(await dialog.content()).not.toContain("cart.js");
  expect((await dialog.css("input").all()).length).toBeLessThan(50);
  await dialog.text("NOTES.md").click();
  await shows(dialog, "300 of 301 files");
  await pictures(app, "undo-keep");
  await app.press(Key.ENTER);

  await shows(app.label("Receipt"), "Undone");
  expect(task.git("status", "--porcelain")).toBe("M NOTES.md");
});

test("going back with the files asks the same question", async ({ app, machine, model }) => {
  const shop = machine.repository("shop", { "cart.js": "base\n", "NOTES.md": "base\n" });
  const task = await finishedTask({ app, model }, shop, [runs("echo task | tee cart.js NOTES.md")]);
  const dialog = app.role("dialog");

  await app.label("You").click();
  await app.role("button", "Go back to here").click();
  await dialog.role("button", "Go back").click();
  await dialog.role("checkbox", "NOTES.md").click();
  await dialog.role("button", "Undo").click();

  await app.label("Receipt").disappears();
  expect([task.read("cart.js"), task.read("NOTES.md")]).toEqual(["base\n", "task\n"]);
});

test("an edit to the next line is named as the cause, and the rest can be undone", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "prices.js": "tea = 2\nchai = 2\n" });
  const turn = writes({ "prices.js": "tea = 3\nchai = 2\n", "NOTES.md": "Dearer tea\n" });
  const task = await finishedTask({ app, model }, shop, turn);
  task.write({ "prices.js": "tea = 3\nchai = 5\n" });
  const dialog = app.role("dialog");

  await app.role("button", "Undo this turn").click();
  await shows(dialog, /Your own edits touch the same or neighbouring lines.*prices\.js/s);
  expect(await dialog.content()).not.toMatch(/later|together/);
  await pictures(app, "undo-own-edits");
  await dialog.role("button", "Undo the rest and keep these files").click();

  await shows(app.label("Receipt"), "Undone");
  expect([task.read("prices.js"), has(task, "NOTES.md")]).toEqual(["tea = 3\nchai = 5\n", false]);
});

test("later steps in the way are undone together with the turn", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": "base\n" });
  const task = await finishedTask({ app, model }, shop, writes({ "cart.js": "one\n" }));
  await model.script([...writes({ "cart.js": "two\n" }), says("Done.")]);
  await nextTurn(app, "Once more", 2);
  await expect.poll(() => app.role("button", "Undo this turn").all()).toHaveLength(2);

  await app.role("button", "Undo this turn").click();
  await shows(app.role("dialog"), /Undo the later steps first.*cart\.js/s);
  await pictures(app, "undo-later-steps");
  await app.role("button", "Undo them together").click();

  await holds(task, "cart.js", "base\n");
  await app.role("status").role("button", "Redo").click();
  await holds(task, "cart.js", "two\n");
});

test("reverting a deleted file does not delete the folder in its place", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { thing: "a file\n" });
  const task = await finishedTask({ app, model }, shop, [
    runs("rm thing; mkdir thing; echo kept > thing/keep.txt"),
  ]);
  await reviewChanges(app);

  await app.role("article", "thing").role("button", "Revert file").click();

  await shows(app.role("dialog"), /Nothing was changed.*a file or folder is in the way.*thing/s);
  expect(task.read("thing/keep.txt")).toBe("kept\n");
});

test("a turn is undone after the base is amended and its old objects are collected", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": "base\n", "old.txt": "only here\n" });
  const task = await finishedTask({ app, model }, shop, writes({ "cart.js": "task\n" }));
  shop.git("rm", "old.txt");
  shop.git("commit", "--amend", "--no-edit");
  await fromPalette(app, "Update from base");
  await shows(app.role("status"), "Updated 1 file");
  shop.git("reflog", "expire", "--expire=now", "--all");
  shop.git("gc", "--prune=now");

  await app.role("button", "Undo this turn").click();

  await holds(task, "cart.js", "base\n");
  expect(has(task, "old.txt")).toBe(false);
});

test("a turn that changed only ignored files names them, and Undo brings back what was kept", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { ".gitignore": ".env\n*.dump\n" });
  const task = await finishedTask({ app, model }, shop, []);
  task.write({ ".env": "KEY=mine\n", "orders.dump": "" });
  truncateSync(join(task.path, "orders.dump"), 900 * 2 ** 20);
  await model.script([runs("echo KEY=lost > .env; rm orders.dump"), says("Cleaned up.")]);
  await nextTurn(app, "Clean up", 2);

  await shows(app.label("Receipt"), /never land\. Undo brings them back:\s+\.env/);
  await shows(app.label("Receipt"), /Undo cannot bring them back:\s+orders\.dump/);
  await app.role("button", "Undo this turn").appears();
  await pictures(app, "receipt-ignored");
  await app.role("button", "Undo this turn").click();
  await shows(app.role("dialog"), ".env");
  await app.press(Key.ENTER);

  await holds(task, ".env", "KEY=mine\n");
});

test("what a job writes after its turn appears in History, and is undone by itself", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", {
    "cart.js": "base\n",
    "build.sh": "echo Ready; read go; echo built > site.html",
  });
  const turn = [...writes({ "cart.js": "task\n" }), runs("sh build.sh")];
  const task = await finishedTask({ app, model }, shop, turn, { SIGNALBOX_FOREGROUND_MS: "0" });
  await model.script([says("It is built.")]);
  const history = app.role("list", "History");
  await fromPalette(app, "Show the history");
  await history.appears();

  await app.role("button", "1 job running").click();
  await app.label("Input").type("y", Key.ENTER);
  await expect.poll(() => app.label("Receipt").all()).toHaveLength(2);
  await app.role("tab", "History").click();
  await shows(history, "What a job changed: sh build.sh");
  await pictures(app, "history-job");
  await history.role("button", "Undo").click();
  await shows(app.role("dialog"), "site.html");
  await app.press(Key.ENTER);

  await expect.poll(() => has(task, "site.html")).toBe(false);
  expect(task.read("cart.js")).toBe("task\n");
});
