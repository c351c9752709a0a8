import { calls, expect, Key, says, test } from "./harness";
import { askToLand, goTo, inbox, shows, startTask } from "./steps";
import { addOrigin } from "./tasks";

const cart = (line: string) => `exports.total = (items) =>
  items.reduce((sum, item) => sum + ${line}, 0);
`;
const CHECK = `const assert = require("node:assert");
const { total } = require("./cart.js");

assert.equal(total([{ price: 3, quantity: 1, discount: 0 }]), 3);
console.log("The cart adds up.");
`;
const writes = (path: string, content: string) => [
  calls("write", { path, content }),
  says("Done."),
];

test("of three tasks two collide: one lands, the agent resolves the other, and it lands", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", {
    "cart.js": cart("item.price"),
    "cart.test.js": CHECK,
    ".signalbox/project.toml": 'check = "node cart.test.js"\n',
  });
  const both = cart("(item.price - item.discount) * item.quantity");
  await model.script(
    [says("Count quantities in the total"), says("Take discounts off each price")],
    "Write the commit message",
  );
  await model.script(writes("cart.js", cart("item.price * item.quantity")), "Honour quantity");
  await model.script(writes("cart.js", cart("item.price - item.discount")), "Apply discounts");
  await model.script(writes("cart.js", both), "Apply discounts");
  await model.script(writes("README.md", "# Shop\n"), "Write a README");
  await app.start({ path: shop.path });
  const dialog = app.role("dialog");
  const row = (title: string) => inbox(app).title(title);

  for (const task of ["Honour quantity", "Apply discounts", "Write a README"]) {
    await goTo(app, "New task");
    await startTask(app, task);
    await shows(row(task), "1 file");
  }
  await shows(row("Honour quantity"), /Conflicts with apply-discounts\s+cart\.js/);
  await shows(row("Apply discounts"), /Conflicts with honour-quantity\s+cart\.js/);
  expect(await row("Write a README").content()).not.toContain("Conflicts");

  await goTo(app, "Honour quantity");
  const confirm = await askToLand(app);
  await shows(dialog, "Committed with your hooks");
  await confirm.click();
  await shows(dialog, /not trusted.*node cart\.test\.js/s);
  await dialog.role("button", "Trust and land").click();
  await shows(dialog, "Landed on main");
  await dialog.role("button", "Done").click();

  await shows(row("Apply discounts"), /Conflicts with main\s+cart\.js/);
  await goTo(app, "Apply discounts");
  await app.role("button", "1 conflict").click();
  await app.role("button", "Update from main").click();
  await app.role("button", "Ask the agent to resolve").click();
  await expect.poll(() => app.label("Receipt").all()).toHaveLength(2);
  await app.role("button", "1 conflict").disappears();
  await app.role("tab", /^Review/).click();
  await shows(app.css("section[aria-label=Review] [data-change=added]"), "discount) * item.q");
  await askToLand(app);
  await shows(dialog, "Committed with your hooks");
  await confirm.click();
  await shows(dialog, "Landed on main");

  expect([shop.read("cart.js"), shop.git("status", "--porcelain")]).toEqual([both, ""]);
  expect(shop.git("log", "--format=%s")).toBe(
    "Take discounts off each price\nCount quantities in the total\nStart",
  );
  await dialog.role("button", "Undo landing").click();
  await shows(row("Apply discounts"), "1 file");
  expect(shop.git("log", "-1", "--format=%s")).toBe("Count quantities in the total");
});

test("suggested settings make a workspace that sets up, runs, is checked and is pushed", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", {
    "cart.js": cart("item.price"),
    "cart.test.js": CHECK,
    "package.json": '{"scripts": {"test": "node cart.test.js"}}',
    ".npmrc": "update-notifier=false\n",
    ".gitignore": ".env\nready\n",
    ".env": "SHOP=open\n",
  });
  const bare = addOrigin(shop, machine.folder("shop.git"));
  await model.script([
    ...writes("cart.js", cart("item.cost")),
    ...writes("cart.js", cart("item.price * item.quantity")),
  ]);
  await app.start({ path: shop.path });
  const dialog = app.role("dialog");
  const output = app.role("log", "Output");
  const row = inbox(app).title("Honour quantity");

  await goTo(app, "Settings");
  await dialog.role("tab", "Project").click();
  await dialog.role("button", "npm run test").click();
  await dialog.role("button", ".env").type(Key.ENTER);
  // It runs in the check's clean checkout too, so it waits for a file that both can see.
  const setup = "echo Waiting; until [ -e $SIGNALBOX_PROJECT_FOLDER/ready ]; do sleep 0.1; done";
  await dialog.label("Setup command").fill(setup);
  await dialog.label("Run command").fill("echo $(cat .env) on $SIGNALBOX_PORT; sleep 300");
  await dialog.role("button", "Save and trust").click();
  await shows(app, "settings are saved");
  await dialog.role("button", "Close").click();

  await startTask(app, "Honour quantity");
  await app.css("header").role("button", "Setting up").click();
  await shows(output, "Waiting");
  expect(await model.requests()).toEqual([]);
  shop.write({ ready: "" });
  await app.label("Receipt").appears();

  await app.role("button", "Run the app").click();
  await shows(output, "SHOP=open on 25000");
  await app.role("button", "Stop the app").click();

  await app.role("button", "Not checked").click();
  await shows(row, "Check failed");
  await app.role("button", "Ask the agent to fix it").click();
  await shows(row, "Check is stale");
  await expect.poll(() => app.label("Receipt").all()).toHaveLength(2);
  expect(JSON.stringify((await model.requests()).at(-1))).toContain("AssertionError");
  await app.role("button", "Run again").click();
  await shows(row, "Check passed");

  await askToLand(app);
  await dialog.role("button", "Push for review").click();
  await shows(dialog, "Pushed honour-quantity to origin");
  expect(bare.git("show", "honour-quantity:cart.js")).toContain("item.quantity");
});
