import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, says, test } from "./harness";
import { askToLand, fromPalette, pictures, reviewChanges, shows, typedIn } from "./steps";
import { addOrigin, finishedTask, land, subjects, TASK, worktreeOf, writes } from "./tasks";

const SHOP = { "cart.js": "base\n" };
const CHANGE = writes({ "cart.js": "task\n" });

test.for(["someone else pushed", "main was reset"])(
  "a workspace made from origin/main lands on main, which catches up first: %s",
  async (whyBehind, { app, machine, model }) => {
    const shop = machine.repository("shop", SHOP);
    const origin = addOrigin(shop, machine.folder("shop.git"));
    if (whyBehind === "main was reset") {
      shop.write({ "NOTES.md": "Hi\n" }).commit("Add notes").git("push");
      shop.git("reset", "--hard", "HEAD~");
    } else {
      machine.home.git("clone", origin.path, "theirs");
      machine.folder("theirs", { "NOTES.md": "Hi\n" }).commit("Add notes").git("push");
      shop.git("fetch");
    }
    await model.script([says(TASK)]);
    await app.start({ path: shop.path });
    await app.role("button", "New workspace from a branch…").click();
    await app.role("radio", /origin\/main/).click();
    await app.label("Name").fill(TASK);
    await app.role("button", "Make the workspace").click();
    await app.role("button", "Land").appears();
    worktreeOf(shop).write({ "cart.js": "task\n" });
    const dialog = app.role("dialog");

    await askToLand(app);
    await shows(dialog, /1 commit lands as it is.*Add notes\s+Test\s+on the remote/s);
    expect(await app.css("[role=note]").all()).toEqual([]);
    await pictures(app, "land-upstream");
    await dialog.role("button", "Land on main").click();

    await shows(dialog, "Landed on main");
    expect(shop.git("rev-parse", "main~")).toBe(shop.git("rev-parse", "origin/main"));
    expect([shop.read("cart.js"), shop.git("status", "--porcelain")]).toEqual(["task\n", ""]);
  },
);

test("a renamed base is followed, and a double click lands once", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", SHOP);
  await finishedTask({ app, model }, shop, CHANGE);
  shop.git("branch", "--move", "main", "trunk");
  const dialog = app.role("dialog");

  await app.role("button", "Land").doubleClick();
  await expect.poll(() => typedIn(dialog.label("Branch to land on"))).toBe("trunk");
  await dialog.role("button", "Land on trunk").doubleClick();

  await shows(dialog, "Landed on trunk");
  expect(subjects(shop, "trunk")).toEqual([TASK, "Start"]);
  expect(await app.role("status").content()).toBe("");
});

test("when the base is deleted, Land waits for a branch that exists", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", SHOP);
  shop.git("switch", "--create", "spring-sale");
  await finishedTask({ app, model }, shop, CHANGE);
  shop.git("switch", "main");
  shop.git("branch", "--delete", "spring-sale");
  shop.git("branch", "release");
  const dialog = app.role("dialog");
  const canLand = async () => (await dialog.role("button", /^Land/).appears()).isEnabled();

  await app.role("button", "Land").click();
  await shows(dialog, "There is no local branch named spring-sale");
  expect(await canLand()).toBe(false);
  await pictures(app, "land-no-target");
  await dialog.label("Branch to land on").fill("rel");
  await shows(dialog, "There is no local branch named rel.");
  expect(await canLand()).toBe(false);
  await dialog.role("button", "release").click();
  await dialog.role("button", "Land on release").appears();
  await dialog.role("button", "Choose a branch").click();
  await pictures(app, "land-branches");
  await app.role("option", "main").click();
  await dialog.role("button", "Land on main").click();

  await shows(dialog, "Landed on main");
  expect([subjects(shop), subjects(shop, "release")]).toEqual([[TASK, "Start"], ["Start"]]);
});

test("Update asks for a branch when the base is gone, and Push follows the one named", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", SHOP);
  const origin = addOrigin(shop, machine.folder("shop.git"));
  shop.git("switch", "--create", "spring-sale");
  const task = await finishedTask({ app, model }, shop, CHANGE);
  shop.git("switch", "main");
  shop.git("branch", "--delete", "spring-sale");
  shop.write({ "NOTES.md": "Hi\n" }).commit("Add notes").git("branch", "release");
  const dialog = app.role("dialog");

  await fromPalette(app, "Update from base");
  await shows(dialog, "There is no local branch named spring-sale");
  await pictures(app, "retarget");
  await dialog.role("button", "main").click();
  await dialog.role("button", "Update from main").click();
  await shows(app.role("status"), "Updated 1 file from main.");
  await shows(app.css("header"), "→ main");
  expect(task.read("NOTES.md")).toBe("Hi\n");

  await askToLand(app);
  await dialog.label("Branch to land on").fill("release");
  await dialog.role("button", "Land on release").appears();
  await dialog.role("button", "Push for review").click();
  await shows(dialog, "Pushed change-shop to origin");
  await shows(app.css("header"), "→ release");
  expect(origin.git("show", "change-shop:cart.js")).toBe("task");
});

test("commits that a task started from are listed, and other people's keep their authors", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", SHOP);
  shop.git("switch", "--create", "spring-sale");
  shop.write({ "sale.js": "10\n" }).commit("Take a tenth off in spring");
  const task = await finishedTask({ app, model }, shop, CHANGE);
  task.write({ "banner.js": "Sale\n" }).git("add", "banner.js");
  task.git("commit", "--message", "Draw the banner", "--author", "Ada <ada@example.com>");
  shop.git("switch", "main");
  const dialog = app.role("dialog");
  await shows(app.label("Changed files"), "banner.js");

  await askToLand(app);
  await dialog.label("Branch to land on").fill("main");
  await shows(dialog, /1 commit lands as it is.*Take a tenth off in spring/s);
  await shows(dialog, "Their commits keep their authors");
  expect(await dialog.role("radio", "Squash").all()).toEqual([]);
  await pictures(app, "land-carried");
  await dialog.role("button", "Cancel").click();

  await machine.signalbox(
    "-C",
    shop.path,
    "call",
    "workspace.retarget",
    JSON.stringify({ workspace: "change-shop", base: "main" }),
  );
  await reviewChanges(app);
  await shows(app.role("note"), /also brings 1 commit.*Take a tenth off in spring/s);
  await pictures(app, "review-carried");
  await land(app, "Landed on main");

  expect(shop.git("log", "--format=%an: %s").split("\n")).toEqual([
    `Test: ${TASK}`,
    "Ada: Draw the banner",
    "Test: Take a tenth off in spring",
    "Test: Start",
  ]);
});

test("a commit that the base dropped is said not to land, and does not", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", SHOP);
  shop.write({ "secret.txt": "hunter2\n" }).commit("Add a secret");
  await finishedTask({ app, model }, shop, CHANGE);
  shop.git("reset", "--hard", "HEAD~");
  const dialog = app.role("dialog");

  const confirm = await askToLand(app);
  await shows(dialog, /1 commit .* was dropped from the base, and will not land/);
  await pictures(app, "land-dropped");
  await confirm.click();

  await shows(dialog, "Landed on main");
  expect(subjects(shop)).toEqual([TASK, "Start"]);
  expect(existsSync(join(shop.path, "secret.txt"))).toBe(false);
});

test("a task lands though the person commits on main while it does", async ({
  app,
  machine,
  model,
}) => {
  const check = "echo Waiting; until [ -e $SIGNALBOX_PROJECT_FOLDER/go ]; do sleep 0.1; done";
  const shop = machine.repository("shop", {
    ...SHOP,
    ".gitignore": "go\n",
    ".signalbox/project.toml": `check = '${check}'`,
  });
  await machine.signalbox("-C", shop.path, "trust");
  await finishedTask({ app, model }, shop, CHANGE);

  await land(app, /^Waiting$/m);
  shop.write({ "log.txt": "x\n" }).commit("Log");
  shop.write({ go: "" });
  await shows(app.role("dialog"), "Landed on main");

  expect(shop.git("show", "main:cart.js")).toBe("task");
  expect(subjects(shop)).toEqual([TASK, "Log", "Start"]);
});
