// A click that comes twice counts once.
import { calls, expect, Key, type Page, says, serve, test } from "./harness";
import { goTo, inbox, openFile, reviewChanges, shows, startTask, typedIn } from "./steps";
import { finishedTask, land, subjects, writes } from "./tasks";

const toasts = (page: Page) => page.css("#root > [role=status]");

test("a double click on Start or Retry acts once, with no error", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": "\n" });
  await model.script([
    { fails: { status: 400, message: "Not today." } },
    says("Done at last."),
    says("Done too."),
  ]);
  await app.start({ path: shop.path });

  await app.label("Task").fill("Tidy the cart");
  await app.role("button", /^Start a task/).doubleClick(0);
  await app.role("log").role("button", "Retry").doubleClick(0);

  await shows(app.role("log"), "Done at last.");
  await expect.poll(() => app.label("Receipt").all()).toHaveLength(2);
  expect(await inbox(app).text("Tidy the cart").all()).toHaveLength(1);
  expect(await model.requests()).toHaveLength(2);
  expect(await toasts(app).texts()).toEqual([""]);

  await goTo(app, "New task");
  await app.label("Task").type("Tidy the shelf", Key.ENTER, Key.ENTER);
  await shows(app.role("log"), "Done too.");
  expect(await inbox(app).text("Tidy the shelf").all()).toHaveLength(1);
});

test("a double click reverts one file, and undoes one landing", async ({ app, machine, model }) => {
  const shop = machine.repository("shop", { "a.js": "a\n", "b.js": "b\n", "c.js": "c\n" });
  const changed = { "a.js": "A\n", "b.js": "B\n", "c.js": "C\n" };
  const task = await finishedTask({ app, model }, shop, writes(changed));
  await reviewChanges(app);

  // By the second press, the next file's button has slid under the pointer.
  const files = app.css("[data-review] article");
  await expect.poll(() => files.all()).toHaveLength(3);
  await app.role("button", "Revert file").doubleClick(350);
  await expect.poll(() => files.all()).toHaveLength(2);

  await land(app, "Landed on main");
  expect(["a.js", "b.js", "c.js"].map((name) => shop.read(name))).toEqual(["a\n", "B\n", "C\n"]);
  await app.role("dialog").role("button", "Undo landing").doubleClick();
  await shows(toasts(app), /landing is undone/i);
  await app.role("button", "Land").appears();
  expect(subjects(shop)).toEqual(["Start"]);
  expect(task.read("b.js")).toBe("B\n");
  expect(await app.role("dialog").all()).toEqual([]);
  expect(await toasts(app).content()).not.toMatch(/nothing|not/i);
});

test("a double click still selects a word, and Next match still steps twice", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": "sum\nsum\nsum\nsum\n" });
  await model.script([says("Subtotal")]);
  await app.start({ path: shop.path });
  await startTask(app, "Name it");
  await app.label("Receipt").appears();

  await app.label("You").text("Name it").doubleClick();
  expect(await app.driver.executeScript("return String(getSelection())")).toMatch(/^(Name|it| )$/);

  await openFile(app, "cart.js");
  await shows(app.css(".cm-content"), "sum");
  await app.role("button", "Find in the file").click();
  await app.label("Find").type("sum");
  await shows(app.css("search output"), "1 of 4");
  await app.role("button", "Next match").doubleClick();
  await shows(app.css("search output"), "3 of 4");
});

test("a held Enter starts one task, and presses nothing after it", async ({
  browse,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": "\n" });
  const { link } = await serve(machine);
  await machine.signalbox("call", "project.open", JSON.stringify({ path: shop.path }));
  await model.script([calls("read", { path: "cart.js" }), says("Done.")]);
  const page = await browse(link);
  await page.label("Recent projects").text("shop").click();
  await page.label("Task").fill("Tidy the cart");

  await page.pressEnter("down", "repeat", "repeat");
  await page.label("Receipt").appears();
  // A repeat would now send what is in the composer.
  await page.driver.executeScript(`document.execCommand("insertText", false, "Not yet")`);
  await page.pressEnter("repeat", "up");
  await page.label("Message").type(", thanks");

  expect(await typedIn(page.label("Message"))).toBe("Not yet, thanks");
  expect(await inbox(page).text("Tidy the cart").all()).toHaveLength(1);
  expect(await page.label("You").all()).toHaveLength(1);
});
