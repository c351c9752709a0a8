// Conflicts with the base that editing cannot resolve, and undoing a landing that conflicts.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, Key, says, test } from "./harness";
import { askToLand, fromPalette, pictures, shows } from "./steps";
import { finishedTask, land, subjects, TASK, writes } from "./tasks";

test("a file that main deleted is named as that, and lands once the person keeps it", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": "base\n", "README.md": "# Shop\n" });
  await finishedTask({ app, model }, shop, writes({ "cart.js": "task\n" }));
  shop.git("rm", "cart.js");
  shop.commit("Drop the cart");
  const dialog = app.role("dialog");

  const confirm = await askToLand(app);
  // The forecast moves the button when it arrives.
  await shows(dialog, "Conflicts with main: cart.js");
  await confirm.click();
  await shows(dialog, /cart\.js\s+main deleted this file/);
  expect(await dialog.role("button", "Ask the agent to resolve").all()).toEqual([]);
  await dialog.role("button", "Keep").click();
  await shows(dialog, "No conflict is left");
  await pictures(app, "conflicts-resolved");
  await dialog.role("button", "Review").click();
  await shows(app.css("section[aria-label=Review] [data-change=added]"), "task");
  await land(app, "Landed on main");

  expect(shop.read("cart.js")).toBe("task\n");
});

test("each kind of conflict has its choices, in the dialog and in the top bar", async ({
  app,
  machine,
  model,
}) => {
  const image = (byte: number) => Buffer.from([0, 1, 2, byte]);
  const shop = machine.repository("shop", {
    "cart.js": "base\n",
    "coupons.js": "coupons\n",
    "legacy.js": "legacy\n",
    "logo.png": image(3),
  });
  const changes = writes({ "cart.js": "task\n", "coupons.js": "more coupons\n" });
  const task = await finishedTask({ app, model }, shop, changes);
  rmSync(join(task.write({ "logo.png": image(4) }).path, "legacy.js"));
  shop.git("rm", "coupons.js");
  shop.write({ "cart.js": "main\n", "legacy.js": "still used\n", "logo.png": image(5) });
  shop.commit("Move on");
  const file = (path: string) => app.role("listitem", path);

  await fromPalette(app, "Update from base");
  await shows(file("cart.js"), "main changed the same lines");
  await shows(file("legacy.js"), "The task deleted this file, and main changed it");
  await shows(file("logo.png"), "it is not text");
  await pictures(app, "conflicts-kinds");
  await file("coupons.js").role("button", "Delete").doubleClick();
  await file("coupons.js").disappears();
  await file("legacy.js").appears();
  await app.press(Key.ESCAPE);

  await app.role("button", "3 conflicts").click();
  await file("legacy.js").appears();
  await pictures(app, "conflicts-popover");
  await file("legacy.js").role("button", "Keep").click();
  await file("legacy.js").disappears();
  await model.script([...writes({ "cart.js": "both\n" }), says("Merged.")]);
  await app.role("button", "Ask the agent to resolve").click();
  await expect.poll(() => app.label("Receipt").all()).toHaveLength(2);
  expect(JSON.stringify((await model.requests()).at(-1))).not.toContain("- logo.png");
  await app.role("button", "1 conflict").click();
  await file("logo.png").role("button", "Take main's").click();
  await shows(app.role("status"), "No conflict is left");
  await app.role("status").role("button", "Review").click();
  await shows(app.css("section[aria-label=Review] [data-change=added]"), "both");
  await fromPalette(app, "Show the history");
  await shows(app.role("list", "History"), "The choice in the conflict in logo.png");
  await land(app, "Landed on main");

  expect(shop.git("diff", "--name-only", "HEAD~")).toBe("cart.js");
  expect(existsSync(join(shop.path, "coupons.js"))).toBe(false);
});

test("undoing a landing that conflicts with the task's newer work changes nothing", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": "base\n" });
  const task = await finishedTask({ app, model }, shop, writes({ "cart.js": "task\n" }));
  await land(app, "Landed on main");
  await app.role("dialog").role("button", "Done").click();
  shop.write({ "NOTES.md": "main's\n" }).commit("Add notes");
  task.write({ "NOTES.md": "the task's\n" });
  await shows(app.label("Changed files"), "NOTES.md");
  const state = () =>
    [shop, task].map((each) => [
      each.git("rev-parse", "HEAD"),
      each.git("status", "--porcelain"),
      each.read("NOTES.md"),
    ]);
  const before = state();

  await fromPalette(app, "Undo the latest landing");

  await shows(app.role("status"), /not undone, and nothing changed.*newer work.*NOTES\.md/s);
  await pictures(app, "landing-not-undone");
  expect(state()).toEqual(before);
});

test("a double click on Undo landing takes one landing off, with no error", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": "base\n" });
  const task = await finishedTask({ app, model }, shop, writes({ "cart.js": "task\n" }));
  const done = app.role("dialog").role("button", "Done");
  await land(app, "Landed on main");
  await done.click();
  task.write({ "NOTES.md": "Hi\n" });
  await shows(app.label("Changed files"), "NOTES.md");
  await land(app, "Landed on main");
  await done.click();

  await app.role("button", "Undo landing").doubleClick();

  await shows(app.label("Changed files"), "NOTES.md");
  await shows(
    app.role("status"),
    /^The landing is undone\.\s+Its commit is off the base[^\n]*\s*$/,
  );
  expect(await app.role("dialog").all()).toEqual([]);
  expect(subjects(shop)).toEqual([TASK, "Start"]);
});

test("a merge is taken back from its dialog", async ({ app, machine, model }) => {
  const shop = machine.repository("shop", { "cart.js": "base\n" });
  const task = await finishedTask({ app, model }, shop, writes({ "cart.js": "task\n" }));
  shop.write({ "cart.js": "theirs\n" }).commit("Change the cart");
  const confirm = await askToLand(app);
  await shows(app.role("dialog"), "Conflicts with main: cart.js");
  await confirm.click();
  await shows(app.role("dialog"), "main changed the same lines");
  await pictures(app, "conflicts-abort");

  await app.role("dialog").role("button", "Take the merge back").click();

  await app.text("The task is as it was before the merge.").appears();
  expect([task.read("cart.js"), task.git("status", "--porcelain")]).toEqual(["task\n", ""]);
});

test("the window follows a base that is reset or renamed by hand", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": "base\n" });
  await finishedTask({ app, model }, shop, writes({ "cart.js": "task\n" }));
  await land(app, "Landed on main");
  await app.role("dialog").role("button", "Done").click();

  shop.git("reset", "--hard", "HEAD^");

  await app.text("Ready to review").appears();
  await askToLand(app);
  shop.git("branch", "--move", "main", "trunk");
  await app.role("dialog").role("button", "Land on trunk").click();
  await shows(app.role("dialog"), "Landed on trunk");
  expect(shop.read("cart.js")).toBe("task\n");
});
