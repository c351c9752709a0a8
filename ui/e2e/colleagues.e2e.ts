// The remote, stacks, a task's files in the project folder, and the inbox of several projects.
import { expect, Key, says, test } from "./harness";
import {
  askToLand,
  fromWorkspaceMenu,
  goTo,
  inbox,
  pictures,
  receipts,
  shows,
  startTask,
} from "./steps";
import { addOrigin, finishedTask, land, nextTurn, subjects, TASK, writes } from "./tasks";

const FILES = { "a.txt": "one\ntwo\nthree\nfour\nfive\n", "b.txt": "b\n" };

test("the project folder is synced, merged and pushed, and a conflict goes to a task", async ({
  app,
  machine,
}) => {
  const shop = machine.repository("shop", FILES);
  const origin = addOrigin(shop, machine.folder("origin.git"));
  const theirs = machine.folder("theirs");
  theirs.git("clone", origin.path, ".");
  theirs.write({ "c.txt": "c\n" }).commit("Theirs").git("push");
  shop.write({ "b.txt": "mine\n" }).commit("Mine");
  await app.start({ path: shop.path });
  const [dialog, remote] = [app.role("dialog"), app.role("region", "Remote")];

  await shows(remote, "1 ahead, 1 behind");
  await remote.role("button", "Push to origin/main").click();
  await shows(dialog, "each have commits");
  await pictures(app, "diverged");
  await dialog.role("button", "Merge and push").click();
  await shows(remote, "In sync");
  expect(subjects(origin)).toEqual(expect.arrayContaining(["Mine", "Theirs"]));

  theirs.git("pull");
  theirs.write({ "b.txt": "theirs\n" }).commit("Theirs again").git("push");
  shop.write({ "b.txt": "mine again\n" }).commit("Mine again");
  await remote.role("button", "Sync with origin/main").click();
  await dialog.role("button", "Merge").click();
  await shows(dialog, /Both sides changed.*b\.txt/s);
  await dialog.role("button", "Merge in a new task").click();
  await app.role("button", "1 conflict").appears();

  shop.git("remote", "set-url", "origin", `${origin.path}-gone`);
  await remote.role("button", "Sync with origin/main").click();
  await shows(remote, "Cannot fetch");
});

test("a push waits for the person where it would publish their own commits too", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", FILES);
  const origin = addOrigin(shop, machine.folder("origin.git"));
  shop.write({ "notes.txt": "mine\n" }).commit("Private notes");
  await finishedTask({ app, model }, shop, writes({ "a.txt": "task\n" }));
  const dialog = app.role("dialog");
  await askToLand(app);
  await dialog.role("button", /^Push/).click();
  await shows(dialog, /This would publish your main too.*Private notes/s);
  await pictures(app, "unpublished");
  expect(origin.git("log", "--all", "--format=%s")).not.toContain("Private notes");
  await dialog.role("button", "Push them too").click();
  await shows(dialog, /Pushed/);
  expect(origin.git("log", "--all", "--format=%s")).toContain("Private notes");
});

test("a stacked task follows its parent, and stands alone once that has landed", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", FILES);
  await finishedTask({ app, model }, shop, writes({ "a.txt": "parent\n" }));
  await model.script([...writes({ "b.txt": "child\n" }), says("Done.")]);
  await fromWorkspaceMenu(app, "Start a task on top of this one");
  await shows(app, `Stacked on “${TASK}”`);
  await pictures(app, "home-stacked");
  await startTask(app, "Build on it");
  await receipts(app, 1);
  const row = inbox(app).title("Build on it");
  await shows(row, `2 of 2 in a stack, on ${TASK}`);
  await shows(row, "1 file");
  const child = shop.worktrees().find(({ path }) => path.endsWith("build-on-it"));

  await goTo(app, TASK);
  await model.script([...writes({ "a.txt": "parent again\n" }), says("Done.")]);
  await nextTurn(app, "Again", 2);
  await expect.poll(() => child?.read("a.txt")).toBe("parent again\n");
  await model.script([...writes({ "b.txt": "parent\n" }), says("Done.")]);
  await nextTurn(app, "And the other", 3);
  await shows(row, "The task below conflicts");
  await goTo(app, "Build on it");
  await app.role("button", "Merge and resolve").appears();
  await pictures(app, "stack");
  await goTo(app, TASK);
  await model.script([...writes({ "b.txt": "b\n" }), says("Done.")]);
  await nextTurn(app, "No, leave it", 4);

  await land(app, "Landed on main");
  await app.role("button", "Done").click();
  await expect.poll(() => row.content()).not.toMatch(/stack|conflicts/);
  await goTo(app, "Build on it");
  await land(app, "1 file changed");
  expect([shop.read("a.txt"), shop.read("b.txt")]).toEqual(["parent again\n", "child\n"]);
});

test("a task is tried in the project folder, and the person's edits outlive that and a crash", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", FILES);
  await finishedTask({ app, model }, shop, writes({ "a.txt": "1\ntwo\nthree\nfour\nfive\n" }));
  const dialog = app.role("dialog");
  shop.write({ "a.txt": "one\ntwo\nthree\nfour\n5\n" });
  await fromWorkspaceMenu(app, "Try in my folder…");
  await shows(dialog, "unconfined");
  await dialog.role("button", "Put them in").click();
  await shows(app, `holds the files of “${TASK}”`);
  expect(shop.read("a.txt")).toBe("1\ntwo\nthree\nfour\n5\n");

  await model.script([...writes({ "b.txt": "task\n" }), says("Done.")]);
  await nextTurn(app, "More", 2);
  await app.role("button", "Bring in the latest").appears();
  await pictures(app, "tryout");
  await app.role("button", "Bring in the latest").click();
  await app.role("button", "Bring in the latest").disappears();
  await app.quit("SIGKILL");
  shop.write({ "b.txt": "task, and mine\n" });
  await app.restart();
  await app.role("button", "Take them out").click();
  await shows(dialog, "b.txt");
  await dialog.role("button", "Keep these, take out the rest").click();
  await dialog.disappears();
  await app.role("button", "Take them out").disappears();
  expect([shop.read("a.txt"), shop.read("b.txt")]).toEqual([
    "one\ntwo\nthree\nfour\n5\n",
    "task, and mine\n",
  ]);
});

test("one inbox has every project's tasks, and a filter", async ({ app, machine, model }) => {
  const [shop, blog] = [machine.repository("shop", FILES), machine.repository("blog", FILES)];
  await model.script([...writes({ "a.txt": "post\n" }), says("Done.")]);
  await machine.signalbox("-C", blog.path, "run", "Write a post");
  await finishedTask({ app, model }, shop, writes({ "a.txt": "shop\n" }));
  await shows(inbox(app).title("Write a post"), "blog");
  await pictures(app, "inbox-projects");

  await inbox(app).label("Filter tasks").fill("BLOG ready");
  await inbox(app).title(TASK).disappears();
  await goTo(app, "Write a post");
  await app.role("button", "Project: blog").appears();
  await inbox(app).label("Filter tasks").type(Key.ESCAPE);
  await inbox(app).title(TASK).appears();
  await inbox(app).role("button", "Projects in the inbox").click();
  await app.role("menuitem", "Only blog").click();
  await inbox(app).title(TASK).disappears();

  await land(app, "Landed on main");
  await app.role("button", "Done").click();
  await app.driver.executeScript("const now = Date.now; Date.now = () => now() + 4 * 86_400_000");
  await app.role("button", /Show or hide the inbox/).click();
  await app.role("button", /Show or hide the inbox/).click();
  await inbox(app).role("button", "Settled (1)").click();
  await shows(inbox(app).title("Write a post"), "On main");
});
