// Flags, moved code, the tour, Viewed by hunk, and keeping one's place.
import { expect, Key, says, test } from "./harness";
import { nameIn } from "./names";
import { askToLand, pictures, reviewChanges, shows } from "./steps";
import { finishedTask, nextTurn, runs, writes } from "./tasks";

const lines = (changed: number[], count = 40) =>
  Array.from(
    { length: count },
    (_, nth) => `${changed.includes(nth + 1) ? "new" : "old"} ${nth + 1}\n`,
  ).join("");
const BLOCK =
  "def discount(coupon, price):\n    rate = coupon.percent / 100\n    return round(price * rate)\n";
const PAGE = `${lines([], 12).replaceAll(" ", "_")}show()\n`;

test("flags lead to their lines, and a tour goes from the core to what is mechanical", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", {
    "app/page.py": PAGE,
    "app/util.py": BLOCK,
    "shop/cart.py": "def total(items):\n    return sum(items)\n",
    "tests/test_cart.py": "def test_total():\n    assert total([1]) == 1\n",
  });
  await finishedTask({ app, model }, shop, [
    ...writes({
      "app/page.py": `from shop.cart import total\n${PAGE.replace("show()", "show(total([], 1), 'ad\u200bmin')  # \u202e niart")}`,
      "app/util.py": "",
      "shop/coupons.py": BLOCK,
      "shop/cart.py": "def total(items, tax):\n    return sum(items)\n",
      "tests/test_cart.py": "@pytest.mark.skip\ndef test_total():\n    assert total([1]) == 1\n",
    }),
    runs("ln -s /etc/passwd users"),
  ]);
  await reviewChanges(app);
  const [flags, tour, page] = [
    app.role("region", "Flags"),
    app.role("navigation", "Tour"),
    app.role("article", "app/page.py"),
  ];
  await shows(flags, /4 flags.*U\+200B, U\+202E.*leads out.*Test skipped.*Signature changed/s);
  await shows(page, "Invisible characters");
  expect(await page.css("[data-name='U+202E']").all()).toHaveLength(1);
  await pictures(app, "flags");
  await app.role("button", "Moved to shop/coupons.py:1").click();
  await app.role("button", "Moved here from app/util.py:1").appears();

  await app.role("button", "Tour").click();
  await shows(tour, "1 of 5: shop");
  await model.script([says("The total takes a tax now.")], "Introduce this part");
  await app.role("button", "Have a model introduce it").click();
  await shows(app, "The total takes a tax now.");
  await pictures(app, "tour");
  await tour.role("button", "Next chapter").click();
  await shows(page, /show\(total.*another chapter: 1/s);
  expect(await page.content()).not.toMatch("import total");
  await page.label("Viewed").click();
  await expect.poll(async () => (await page.label("Viewed").appears()).isSelected()).toBe(true);
  await flags.role("button", /^Signature changed/).click();
  await shows(tour, "1 of 5");
  await tour.role("button", "Leave the tour").click();
  await shows(page, "Partly viewed");

  await nameIn(app, "total(items, tax)", "tax").click();
  await model.script([says("Nothing reads `tax` yet.")], "Why a tax?");
  await app.press("c");
  await app.label("Comment").fill("Why a tax?");
  await app.role("button", "Ask a model").click();
  await shows(app.role("region", "The model's answer"), "Nothing reads tax yet.");
  await pictures(app, "asked");
});

test("only what was shown counts as viewed, and Land says how much was not", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "a.txt": lines([]) });
  await finishedTask({ app, model }, shop, writes({ "a.txt": lines([2, 20]), "b.txt": "b\n" }));
  await model.script([...writes({ "a.txt": lines([2, 20, 38]) }), says("Done.")]);
  await nextTurn(app, "More", 2);
  await app.role("tab", /^Review/).click();
  const file = app.role("article", "a.txt");
  await app.role("button", /^Everything/).click();
  await app.text("The last turn").click();
  await app.role("article", "b.txt").disappears();
  await file.label("Viewed").click();
  await askToLand(app);
  await shows(app.role("dialog"), "2 of 2 files not viewed: 5 changed lines");
  await pictures(app, "land-unviewed");
  await app.press(Key.ESCAPE);

  await app.role("button", /^The last turn/).click();
  await app.text("Everything").click();
  await shows(file, "Partly viewed");
  await nameIn(app, "new 2", "new").click();
  await file.role("button", "Mark this hunk as viewed").click();
  await expect.poll(() => file.css("[data-viewed]").all()).toHaveLength(4);
  await pictures(app, "hunks");
  await nameIn(app, "new 20", "new").click();
  await app.press("h");
  await shows(app, "1 of 2 viewed");
});

test("the view and a half-written comment stay where they are, and packages can be ignored", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "a.txt": "a\n" });
  const task = await finishedTask(
    { app, model },
    shop,
    writes({ "m.txt": lines([], 80), "n.txt": lines([30], 80) }),
  );
  await reviewChanges(app);
  const topOf = () =>
    app.driver.executeScript<number | undefined>(
      `return [...document.querySelectorAll("[data-line]")].find((it) => it.textContent === "new 30")?.getBoundingClientRect().top`,
    );
  await app.role("group", "Changed files").title("n.txt").click();
  await nameIn(app, "new 30", "new").click();
  await app.settled();
  const before = await topOf();
  task.write({ "b.txt": lines([], 50) });
  await shows(app, "0 of 3 viewed");
  await expect.poll(topOf).toBe(before);

  await app.press("c");
  await app.label("Comment").fill("Half a thought");
  await expect
    .poll(async () => JSON.stringify(await machine.signalbox("call", "view.load", "{}")))
    .toContain("Half a thought");
  await app.driver.navigate().refresh();
  await shows(app.role("article", "n.txt"), /new 30\s+Line 30/);
  await app.label("Comment").type(Key.ENTER);
  await shows(app.role("group", "Comment 1"), "Half a thought");

  task.write(
    Object.fromEntries(Array.from({ length: 40 }, (_, nth) => [`.venv/lib/${nth}.py`, "a\n"])),
  );
  await app
    .role("group", "Changed files")
    .role("button", /^\.venv\//)
    .appears();
  await app.driver.executeScript(
    "document.querySelector('[data-review] > section').scrollTo(0, 0)",
  );
  await shows(app, "40 new files in .venv");
  await pictures(app, "crowded");
  await app.role("button", "Ignore this folder").click();
  await shows(app, "0 of 4 viewed");
});
