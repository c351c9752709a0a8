import { calls, expect, says, test, type Window } from "./harness";
import { askToLand, goTo, openFile, shows, startTask } from "./steps";

const spec = (id: string, title: string, more = "", body = "") =>
  `---\nid: ${id}\ntype: module-design\ntitle: ${title}\n${more}---\n\n${body}\n`;

const SHOP = {
  "goal.md": spec("shop", "A small shop"),
  "cart/SPEC.md": spec(
    "cart",
    "Cart",
    "parent: shop\ndepends-on: [pay]\n",
    "Adds up what the buyer chose, in **whole cents**, and hands the sum to [[pay]].",
  ),
  "cart/total.js": "exports.total = 1;\n",
  "pay/SPEC.md": spec("pay", "Payments", "parent: shop\nstatus: draft\n", "Charges a card once."),
  "pay/card.js": "exports.card = 1;\n",
};

const changeTotal = (to: number) =>
  calls("write", { path: "cart/total.js", content: `exports.total = ${to};\n` });

async function say(app: Window, message: string) {
  await app.role("tab", /^Chat/).click();
  await app.label("Message").fill(message);
  await app.role("button", /^Send/).click();
}

test("a spec drifts, is confirmed, lands with its trailer, and drifts again", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", SHOP);
  const notes = calls("write", { path: "NOTES.txt", content: "Hi\n" });
  await model.script([changeTotal(2), notes, says("Done.")], "Fix the total");
  await app.start({ path: shop.path });
  await startTask(app, "Fix the total");
  const changes = app.role("group", "Changed files");
  await shows(app.label("Receipt"), /Drifted\s*Cart/);
  await shows(changes, /Cart\s*drifted[\s\S]*total\.js[\s\S]*No spec[\s\S]*NOTES\.txt/);
  await app.screenshot("specs-drifted");

  await changes.role("button", "Still true").click();
  await shows(changes, /Cart\s*still true/);
  const land = await askToLand(app);
  await shows(app.role("dialog"), "recorded as still true: Cart");
  await land.click();
  await shows(app.role("dialog"), "Landed on main");
  expect(shop.git("log", "-1", "--format=%(trailers:key=Spec-Confirmed)")).toBe(
    "Spec-Confirmed: cart",
  );
  await app.role("dialog").role("button", "Done").click();

  const update = { path: "cart/SPEC.md", old_text: "whole cents", new_text: "euros" };
  await model.script(
    [changeTotal(3), says("Changed."), calls("edit", update), says("Updated.")],
    "Fix the total",
  );
  await say(app, "Once more");
  await shows(changes, /Cart\s*drifted/);
  await shows(app.role("log"), "Changed.");
  await changes.role("button", "Update the spec").click();
  await shows(app.role("log"), /Specs edited\s*Cart/);
  await shows(changes, /^\s*Cart\s*M\s*SPEC\.md[\s\S]*total\.js/);
});

test("the Specs pane shows every file, and leads from spec to spec", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", {
    ...SHOP,
    "auth/SPEC.md": spec("auth", "Auth: tokens", "parent: shop\n"),
    "egg.md": spec("egg", "Egg", "parent: hen\n"),
    "hen.md": spec("hen", "Hen", "parent: egg\n"),
  });
  await model.script([says("- [ ] Round the total in `cart/total.js`")]);
  await app.start({ path: shop.path });
  await goTo(app, "Project folder");
  await openFile(app, "cart");
  await openFile(app, "cart/total.js");
  await app.role("button", "Governed by the spec Cart").click();
  const page = app.css("article:has(hgroup)");
  await shows(page, /whole cents[\s\S]*Governs 1 file\s*cart\/total\.js/);

  await page.role("button", "pay").click();
  await shows(page, /Charges a card once\.\s*Needed by\s*Cart\s*Mentioned by\s*Cart/);
  await app.role("radio", "Source").click();
  await shows(app.role("region", "pay/SPEC.md"), "status: draft");
  await app.role("radio", "Graph").click();
  await app.label("Parents and dependencies").role("button", /^Cart/).click();
  await app.role("radio", "Preview").click();
  await shows(page, "whole cents");

  await app.role("tab", /^Specs/).click();
  const tree = app.role("tree", "Specs");
  await shows(tree, /A small shop\s*Auth: tokens\s*Cart\s*Payments\s*draft\s*Egg\s*Hen/);
  expect(await tree.label("Has an error").all()).toHaveLength(3);
  await app.label("Filter specs").fill("auth");
  await shows(tree, /^A small shop\s*Auth: tokens\s*$/);
  await tree.text("Auth: tokens").click();
  await shows(page, "Line 4: The frontmatter is not valid YAML");
  await page.role("button", "Ask the agent to fix").click();
  await app.role("button", "Make a task").click();
  expect(JSON.stringify(await model.requests())).toContain("auth/SPEC.md:4:");

  await app.role("button", "Spec first").click();
  const task = await app.label("Task").appears();
  expect(await task.getAttribute("value")).toBe("/spec-first Round the total in `cart/total.js`");
});
