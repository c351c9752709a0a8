import { calls, expect, Key, says, test } from "./harness";
import { askToLand, goTo, inbox, reviewChanges, shows, startTask } from "./steps";

const BROKEN = "exports.total = (items) => items.reduce((sum, item) => sum + item.price, 0);\n";
const FIXED = BROKEN.replace("item.price", "item.price * item.quantity");
const CHECK = `const assert = require("node:assert");
const { total } = require("./cart.js");

assert.equal(total([{ price: 3, quantity: 2 }]), 6);
console.log("The cart adds up.");
`;

test("a task is written in a worktree, reviewed, lands, and outlives a restart", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": BROKEN, "cart.test.js": CHECK });
  expect(() => shop.run("node", "cart.test.js")).toThrow("AssertionError");
  await model.script([
    calls("read", { path: "cart.js" }),
    calls("edit", {
      path: "cart.js",
      old_text: "item.price",
      new_text: "item.price * item.quantity",
    }),
    calls("shell", { command: "node cart.test.js" }),
    says("The total now honours **quantity**."),
  ]);

  await app.start({ path: shop.path });
  await startTask(app, "Fix the cart total");
  const transcript = app.role("log", "Transcript");
  await shows(transcript.css("strong"), "quantity");
  await app.label("Receipt").appears();
  expect(JSON.stringify((await model.requests()).at(-1))).toContain("The cart adds up.");

  await reviewChanges(app);
  const review = app.role("region", "Review");
  await shows(review.css("[data-change=added]"), FIXED.trim());
  await shows(review.css("[data-change=removed]"), BROKEN.trim());

  await review.role("button", "Open file").click();
  const viewer = app.css(".cm-content");
  await shows(viewer, FIXED.trim());
  await viewer.click();
  await app.press("oops");
  await shows(app, "read-only");
  expect(await viewer.content()).not.toContain("oops");
  expect(shop.worktrees().map((worktree) => worktree.read("cart.js"))).toEqual([FIXED]);
  expect(shop.read("cart.js")).toBe(BROKEN);
  expect(shop.git("status", "--porcelain")).toBe("");

  await (await askToLand(app)).click();
  await shows(app.role("dialog"), "Landed on main");
  expect(shop.run("node", "cart.test.js")).toBe("The cart adds up.");
  expect(shop.git("show", "main:cart.js")).toBe(FIXED.trim());
  expect(shop.git("status", "--porcelain")).toBe("");

  await app.restart();
  await goTo(app, "Fix the cart total");
  await app.role("tab", /^Chat/).click();
  await shows(transcript, "The total now honours quantity.");
  await app.label("Receipt").appears();
});

test("tasks from the window and the CLI run at once, and one stops alone", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": BROKEN });
  const fix = calls("write", { path: "cart.js", content: FIXED });
  await model.script([fix, { says: "Checking", held: "cart" }], "Fix the cart");
  const note = calls("write", { path: "NOTES.md", content: "Hi\n" });
  await model.script([{ ...note, held: "notes" }, says("Noted.")], "Write some notes");
  await app.start({ path: shop.path });

  await startTask(app, "Fix the cart");
  const notes = machine.signalbox("-C", shop.path, "run", "Write some notes");
  await Promise.all([model.reached("cart"), model.reached("notes")]);
  await shows(inbox(app), /Write some notes\s+Working/);
  await shows(inbox(app), /Fix the cart\s+Working/);

  await app.role("button", "Stop").click();
  await shows(app.label("Receipt"), "Stopped");
  await shows(app.label("Changed files"), "cart.js");
  await goTo(app, "Write some notes");
  await model.release("notes");

  expect((await notes).outcome).toBe("succeeded");
  await shows(app.role("log"), "Noted.");
  await shows(app.label("Changed files"), "NOTES.md");
  expect(await app.label("Changed files").content()).not.toContain("cart.js");
  expect(shop.git("status", "--porcelain")).toBe("");
});

test("landing stops for a stale review, a conflict and local edits, and shows the way on", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": "base\n" });
  const writes = (content: string) => calls("write", { path: "cart.js", content });
  await model.script(Array(4).fill(says("Change the cart")), "Write the commit message");
  await model.script([writes("task\n"), says("Written."), writes("both\n"), says("Merged.")]);
  await app.start({ path: shop.path });
  await startTask(app, "Change the cart");
  await app.label("Receipt").appears();
  const dialog = app.role("dialog");
  const review = app.css("section[aria-label=Review]");

  const confirm = await askToLand(app);
  shop.worktrees()[0]?.write({ "late.txt": "unreviewed\n" });
  await confirm.click();
  await shows(dialog, /changed after your review.*late\.txt/s);
  await dialog.role("button", "Review new changes").click();
  await shows(review, "unreviewed");

  const head = shop.write({ "cart.js": "main\n" }).commit("Move on").git("rev-parse", "HEAD");
  await (await askToLand(app)).click();
  await shows(dialog, /conflicts with main.*cart\.js/s);
  expect(shop.git("status", "--porcelain")).toBe("");
  await dialog.role("button", "Ask the agent to resolve").click();
  await expect.poll(() => app.label("Receipt").all()).toHaveLength(2);
  await app.role("tab", /^Review/).click();
  await shows(review.css("[data-change=added]"), "both");

  shop.write({ "cart.js": "mine\n" });
  await (await askToLand(app)).click();
  await shows(dialog, /Your own edits are in the way.*cart\.js/s);
  expect([shop.read("cart.js"), shop.git("rev-parse", "HEAD")]).toEqual(["mine\n", head]);
  shop.git("restore", "cart.js");
  await dialog.role("button", "Try again").click();

  await shows(dialog, "Landed on main");
  expect([shop.read("cart.js"), shop.read("late.txt")]).toEqual(["both\n", "unreviewed\n"]);
  await app.press(Key.ENTER);
  await app.css("textarea[aria-label=Task]:focus").appears();
});

test("work in progress survives quitting, and a crash", async ({ app, machine, model }) => {
  const shop = machine.repository("shop", { "cart.js": BROKEN });
  await app.start({ path: shop.path });

  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    const write = calls("write", { path: `${signal}.txt`, content: "Half done\n" });
    await model.script([write, { says: "Checking", held: signal }], signal);
    await goTo(app, "New task");
    await startTask(app, `Work until ${signal}`);
    await model.reached(signal);

    await app.quit(signal);
    await app.start();

    await goTo(app, `Work until ${signal}`);
    await shows(app.role("log"), /interrupted/i);
    await shows(app.label("Changed files"), `${signal}.txt`);
  }
});
