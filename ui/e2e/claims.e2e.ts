import { calls, expect, says, test } from "./harness";
import { goTo, pictures, receipts, reviewChanges, shows, startTask } from "./steps";
import { finishedTask, land, nextTurn, writes } from "./tasks";

const TOTAL = "def label():\n    return 'Cart'\n\n\ndef total(items):\n    return sum(items)\n";
const RULE = "forbid:\n  - pattern: 'float\\('\n    because: Money is never a float\n";
const spec = (id: string, body: string, more = "") =>
  `---\nid: ${id.toLowerCase()}\ntype: module-design\ntitle: ${id}\n${more}---\n\n${body}\n`;
const SHOP = {
  ".signalbox/project.toml": "require_fresh_specs = true\n",
  "cart/SPEC.md": spec(
    "Cart",
    "- Totals are whole cents, in [total](total.py#total).\n- It has a [label](total.py#label).",
    RULE,
  ),
  "cart/total.py": TOTAL,
  "pay/SPEC.md": spec("Pay", "The rate is one."),
  "pay/rate.py": "RATE = 1\n",
};

test("an edit breaks a claim, Land is refused, the agent updates the sentence, and it lands", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", SHOP);
  await finishedTask(
    { app, model },
    shop,
    writes({ "cart/total.py": TOTAL.replace("sum(items)", "sum(items) / 100") }),
  );
  await reviewChanges(app);
  const claim = app.css("[data-review] [data-change=added] + aside");
  await shows(claim, /total changed\s+Totals are whole cents/);
  await pictures(app, "claim");
  await claim.role("button", "Still true").click();
  await claim.role("button", "Take it back").click();
  await claim.role("button", "Cart").click();
  await shows(
    app.label("Claims and rules"),
    /drifted\s+Totals.*fresh\s+It has a label.*rule\s+Money/s,
  );
  await pictures(app, "claims-page");

  await land(app, /A spec has drifted.*Totals are whole cents/s);
  await pictures(app, "claim-refused");
  await model.script([
    calls("edit", { path: "cart/SPEC.md", old_text: "whole cents", new_text: "euros" }),
    says("Updated."),
  ]);
  await app.role("dialog").role("button", "Update the spec").click();
  await receipts(app, 2);
  await land(app, "Landed on main");
  expect(shop.read("cart/SPEC.md")).toContain("Totals are euros");
});

test("a broken rule, a moved symbol and a spec that holds less each have their answer", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", SHOP);
  const code = {
    "cart/total.py": TOTAL.replace("def total", "def amount"),
    "cart/show.py": "x = float(1)\n",
    "pay/rate.py": "RATE = 2\n",
  };
  const task = await finishedTask({ app, model }, shop, writes(code));
  const contradiction = { sentence: "The rate is one.", hunk: "+RATE = 2", why: "It is now two." };
  await model.script([says(JSON.stringify([contradiction]))], "List the contradictions");
  await reviewChanges(app);
  const review = app.css("[data-review]");
  await shows(review.label("Spec problem"), "Money is never a float");
  await app.role("button", /^Ask a model whether/).click();
  await shows(app.role("dialog"), /The rate is one.*RATE = 2.*It is now two.*confirms nothing/s);
  await pictures(app, "advice");
  await app.role("dialog").role("button", "Done").click();
  await review.role("button", "Follow the code").click();
  await expect.poll(() => task.read("cart/SPEC.md")).toContain("total.py#amount");

  await model.script([calls("spec_delete", { id: "pay" }), says("Done.")]);
  await app.role("tab", "Chat").click();
  await nextTurn(app, "Get rid of the alarm", 2);
  await app.role("tab", /^Review/).click();
  await shows(review.label("Pay"), /held by less\s+It is deleted/);
  await pictures(app, "loosened");
  await land(app, "This breaks a rule");
  expect(await app.role("dialog").role("button", "Still true: land").all()).toEqual([]);
});

test("an OpenSpec requirement leads to its test, and coverage names what no spec holds", async ({
  app,
  machine,
}) => {
  const tests = `${"// More.\n".repeat(80)}test("counts in cents", () => {\n  expect(total([1])).toBe(1);\n});\n`;
  const shop = machine.repository("shop", {
    "openspec/specs/cart/spec.md":
      "# Cart\n\n### Requirement: Cents\nTotals SHALL be whole cents ([its test](../../../cart.test.js#counts%20in%20cents)).\n",
    "cart.test.js": tests,
    "pay.js": "exports.rate = 1;\n",
  });
  await app.start({ path: shop.path });
  await goTo(app, "Project folder");
  await app.role("tab", /^Specs/).click();
  await app.role("tree", "Specs").text("Cart").click();
  await app.role("link", "its test").click();
  await shows(app.css(".cm-content"), /Totals SHALL be whole cents.*counts in cents/s);
  await pictures(app, "claimed-code");

  await app.role("button", "Show the spec coverage").click();
  await shows(app.role("article", "Spec coverage"), /1 of 2 source files.*pay\.js/s);
  await pictures(app, "coverage");
});

test("spec first waits for the approval, and Review has the checklist and any later change", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "tax.js": "exports.rate = 0;\n" });
  const path = ".signalbox/context/tax.md";
  const body = "## Acceptance\n\n- Tax is added to the total.\n- The receipt shows it.\n";
  const build = writes({ "tax.js": "exports.rate = 20;\n" });
  await model.script([
    calls("spec_create", { path, id: "tax", type: "task-spec", title: "Tax", body }),
    ...build,
    says("Drafted."),
  ]);
  await app.start({ path: shop.path });
  await startTask(app, "/spec-first Add tax");
  await receipts(app, 1);
  expect(shop.worktrees()[0]?.read("tax.js")).toContain("= 0");
  await app.role("button", "Read it").click();
  await shows(app.css("article:has(hgroup)"), "The receipt shows it");
  await pictures(app, "task-spec");

  await model.script([
    ...build,
    calls("edit", { path, old_text: "- The receipt shows it.\n", new_text: "" }),
    says("Built."),
  ]);
  await app.role("button", "Approve").click();
  await app.role("button", "Approve").disappears();
  await app.role("tab", /^Review/).click();
  const checklist = app.role("region", "Acceptance points");
  await shows(checklist, "has changed since you approved it");
  await checklist.label("Tax is added to the total.").click();
  await shows(checklist, "Acceptance: 1 of 2");
  await pictures(app, "checklist");
  await checklist.role("button", "Approve the change").click();
  await shows(checklist, "Acceptance: 1 of 1");
});
