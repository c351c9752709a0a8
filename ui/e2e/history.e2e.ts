import { existsSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { calls, expect, says, test } from "./harness";
import { fromWorkspaceMenu, goTo, inbox, reviewChanges, shows, startTask } from "./steps";

const PRICES = [
  "tea",
  "coffee",
  "cocoa",
  "milk",
  "juice",
  "water",
  "soda",
  "cider",
  "kefir",
  "chai",
]
  .map((drink) => `export const ${drink} = 2;\n`)
  .join("");
const RAISED = PRICES.replace("tea = 2", "tea = 3").replace("chai = 2", "chai = 4");
const raises = [calls("write", { path: "prices.js", content: RAISED }), says("Both are raised.")];

test("a turn is undone and redone around the person's edits, and a chat goes back", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "prices.js": PRICES });
  await model.script(raises);
  await app.start({ path: shop.path });
  await startTask(app, "Raise two prices");
  const undo = app.role("button", "Undo this turn");
  await undo.appears();
  const [task] = shop.worktrees();
  const mine = (text: string) => text.replace("juice = 2", "juice = 5");
  const holds = (text: string) => expect.poll(() => task?.read("prices.js")).toBe(text);
  task?.write({ "prices.js": mine(RAISED) });

  await undo.click();
  await holds(mine(PRICES));
  await shows(app.label("Receipt"), "Undone");
  await app.screenshot("history-undone");
  await app.role("button", "Redo this turn").click();
  await holds(mine(RAISED));

  task?.write({ "prices.js": RAISED.replace("tea = 3", "tea = 9") });
  await undo.click();
  await shows(app.role("dialog"), /Nothing was changed[\s\S]*prices\.js/);
  await app.screenshot("history-conflict");
  await app.role("dialog").text("Close").click();

  task?.write({ "prices.js": RAISED });
  await app.label("You").click();
  await app.role("button", "Go back to here").click();
  await app.screenshot("history-go-back");
  await app.role("dialog").role("button", "Go back").click();
  await holds(PRICES);
  await app.label("Receipt").disappears();
  expect(await (await app.css("textarea").appears()).getAttribute("value")).toBe(
    "Raise two prices",
  );
  await app.role("status").role("button", "Redo").click();
  await holds(RAISED);
  await app.label("Receipt").appears();
});

test("a hunk and a file are reverted from the review, and come back", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "prices.js": PRICES });
  await model.script(raises);
  await app.start({ path: shop.path, theme: "dark" });
  await startTask(app, "Raise two prices");
  await reviewChanges(app);
  const review = app.role("region", "Review");
  const holds = (text: string) =>
    expect.poll(() => shop.worktrees()[0]?.read("prices.js")).toBe(text);
  const onlyChai = PRICES.replace("chai = 2", "chai = 4");

  await review.css("[data-change=added]").click();
  await review.role("button", "Revert hunk").click();
  await holds(onlyChai);
  await expect.poll(() => review.content()).not.toContain("tea = 3");
  await review.role("button", "Revert file").click();
  await holds(PRICES);

  await app.role("button", /^Search/).click();
  await app.press("Show the history");
  await app.role("option", /^Show the history/).click();
  await app.screenshot("history-reverts");
  const steps = app.role("list", "History");
  await steps.role("button", "Redo").click();
  await holds(onlyChai);
  await expect.poll(() => steps.role("button", "Redo").texts()).toHaveLength(1);
  await steps.role("button", "Redo").click();
  await holds(RAISED);
});

test("an archive names what it drops and comes back, as does a folder deleted from outside", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", {
    "prices.js": PRICES,
    ".gitignore": "node_modules/\n.env\n",
  });
  await model.script(raises);
  await app.start({ path: shop.path, theme: "dark", size: [1000, 700] });
  await startTask(app, "Raise two prices");
  await app.label("Receipt").appears();
  const [task] = shop.worktrees();
  if (!task) throw new Error("The task has no worktree.");
  task.write({ ".env": "KEY=1\n", "node_modules/bundle": "" });
  truncateSync(join(task.path, "node_modules/bundle"), 310 * 2 ** 20);

  await fromWorkspaceMenu(app, "Archive");
  await shows(app.role("dialog"), /node_modules\s+310 MB/);
  await app.screenshot("archive-losses");
  await app.role("button", "Delete these and archive").click();
  await inbox(app).role("button", "Archived (1)").click();
  expect(existsSync(task.path)).toBe(false);
  await goTo(app, "Raise two prices");
  await app.screenshot("archive-archived");
  await app.role("main").role("button", "Restore").click();
  await shows(app.role("log"), "Both are raised.");
  expect([task.read("prices.js"), task.read(".env")]).toEqual([RAISED, "KEY=1\n"]);

  rmSync(task.path, { recursive: true });
  await shows(inbox(app), "Its folder is gone");
  await app.screenshot("archive-missing");
  await app.role("main").role("button", "Restore").click();
  await shows(app.role("log"), "Both are raised.");
  expect(task.read("prices.js")).toBe(RAISED);

  await inbox(app).role("button", "Settings").click();
  await app.role("tab", "Storage").click();
  const row = app.role("listitem", "Raise two prices");
  await row.role("button", "Archive").click();
  await row.role("button", "Delete…").appears();
  await app.screenshot("storage");
  await row.role("button", "Delete…").click();
  await app.role("button", "Delete for good").click();
  await row.disappears();
});

test("a project is cloned, gets a workspace on a branch, commits in place, and is forgotten", async ({
  app,
  machine,
}) => {
  const origin = machine.repository("origin/shop", { "prices.js": PRICES });
  origin.git("switch", "--create", "feature/tea");
  origin.write({ "prices.js": RAISED }).commit("Raise two prices").git("switch", "main");
  await app.start();
  await app.screenshot("projects-welcome");
  await app.role("button", "Clone a repository…").click();
  await app.label("Address").fill(origin.path);
  await app.screenshot("projects-clone");
  await app.role("dialog").role("button", "Clone").click();

  // The form that connects a model moves the page when it appears.
  await app.role("radio", "Local").appears();
  await app.role("button", "New workspace from a branch…").click();
  await app.role("radio", "Existing branch").click();
  await app.role("radio", /origin\/feature\/tea/).click();
  await app.screenshot("projects-branch");
  await app.role("button", "Make the workspace").click();
  await shows(app.label("Changed files"), "prices.js");
  await fromWorkspaceMenu(app, "Rename…");
  await app.label("Name").fill("Dearer tea");
  await app.role("dialog").role("button", "Rename").click();
  await shows(inbox(app), "Dearer tea");

  machine.home.write({ "shop/NOTES.md": "# Notes\n" });
  await goTo(app, "Project folder");
  await app.role("button", "Commit").click();
  await app.label("Commit message").fill("Add notes");
  await app.screenshot("projects-commit");
  await app.role("dialog").role("button", "Commit").click();
  await shows(app.role("status"), "Committed 1 file.");
  expect(machine.home.git("-C", "shop", "log", "-1", "--format=%s")).toBe("Add notes");

  await app.role("button", "Project: shop").click();
  await app.role("menuitem", "Forget this project…").click();
  await app.role("dialog").role("button", "Forget").click();
  await shows(app, "Welcome to Signalbox");
});
