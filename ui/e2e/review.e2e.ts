import { chmodSync } from "node:fs";
import { join } from "node:path";
import { calls, expect, Key, says, test, type Window } from "./harness";
import { goTo, shows, startTask } from "./steps";

const CART = `export function total(items) {
  let sum = 0;
  for (const item of items) sum += item.price;
  return sum;
}
`;

const review = (app: Window) => app.css("section[aria-label=Review]");
const file = (app: Window, path: string) => review(app).css(`article[aria-label="${path}"]`);
const thread = (app: Window, id: number) => review(app).label(`Comment ${id}`);
const cursor = (app: Window) => review(app).css("[data-cursor]");
const edit = (from: string, to: string) =>
  calls("edit", { path: "cart.js", old_text: from, new_text: to });

/** The line that a thread stands under. */
const lineAbove = (app: Window, id: number) =>
  review(app).css(`[data-line]:has(+ div > [aria-label="Comment ${id}"])`);

async function write(app: Window, words: string) {
  await app.css("textarea[aria-label=Comment]:focus").appears();
  await app.press(words, Key.ENTER);
  await app.css("textarea[aria-label=Comment]").disappears();
}

async function send(app: Window) {
  await app.press(Key.chord(Key.CONTROL, Key.SHIFT, "m"));
  await app.css("[role=dialog] textarea:focus").appears();
  await app.press(Key.ENTER);
  await app.css("section[aria-label=Review]:focus").appears();
}

test("a whole review round is done from the keyboard", async ({ app, machine, model }) => {
  await model.script([
    edit("item.price", "item.price * item.count"),
    calls("write", { path: "notes.md", content: "One\nTwo\nThree\n" }),
    calls("write", { path: "yarn.lock", content: "locked\n" }),
    says("Counted."),
    edit("item.count", "item.quantity"),
    calls("answer_comment", { id: 1, answer: "Renamed to `quantity`." }),
    calls("answer_comment", { id: 2, answer: "They look fine." }),
    says("Both answered."),
    calls("answer_comment", { id: 2, answer: "Which words?", resolved: false }),
    says("Asked."),
  ]);
  await app.start({ path: machine.repository("shop", { "cart.js": CART }).path });
  await app.css("textarea:focus").appears();
  await app.press("Honour the quantity", Key.ENTER);
  await shows(app.role("log"), "Counted.");

  await app.press(Key.chord(Key.CONTROL, "2"));
  await shows(file(app, "cart.js").label("Changed functions and types"), "total");
  await shows(file(app, "yarn.lock"), "Generated");
  expect(await review(app).content()).not.toContain("locked");
  await app.press("n", "j");
  await shows(cursor(app), "item.count");
  await app.press("c");
  await write(app, "The field is named quantity");
  await app.press("v");
  await shows(cursor(app), "notes.md");
  await app.press("j", Key.chord(Key.SHIFT, "j"));
  await app.press("c");
  await write(app, "Say more");
  await shows(thread(app, 2), "Lines 1 to 2");
  await app.press("v", "v");
  await shows(app, "3 of 3 viewed");
  await send(app);

  await shows(thread(app, 1), /Resolved.*Outdated.*item\.count.*Renamed to quantity/s);
  await shows(file(app, "cart.js"), "Changed since viewed");
  await shows(app, "2 of 3 viewed");
  await app.label("Changed files").title("notes.md").label("Viewed").appears();
  await shows(thread(app, 2), "They look fine.");
  const sent = (await model.requests())[4].messages.at(-1).content;
  expect(sent).toMatch(
    /cart\.js:3.*item\.count.*named quantity.*notes\.md:1-2.*One\nTwo.*Say more/s,
  );
  await app.screenshot("review-answered");

  await app.press(".", "d");
  await thread(app, 1).disappears();
  await app.press(".", "r");
  await write(app, "They do not");
  await shows(thread(app, 2), "Reopened");

  await app.press("s");
  await app.css("[role=dialog] input:focus").appears();
  await app.press("since", Key.ENTER);
  await shows(review(app).css("[data-change=removed]"), "item.count");
  expect(await review(app).css("article").all()).toHaveLength(1);
  await app.css("section[aria-label=Review]:focus").appears();
  await app.press("v");
  await shows(review(app), "Nothing new since you last looked");
  await send(app);
  await app.press(Key.chord(Key.CONTROL, Key.SHIFT, "m"));
  await shows(app.role("dialog").label("Comment 2"), /Answered.*They do not.*Which words\?/s);
});

test("a comment follows its line when the agent inserts above it, and outlives a restart", async ({
  app,
  machine,
  model,
}) => {
  await model.script([
    edit("return sum", "return Math.round(sum)"),
    says("Rounded."),
    { ...edit("export", `${"// A note.\n".repeat(30)}export`), held: "typing" },
    says("Noted."),
  ]);
  await app.start({ path: machine.repository("shop", { "cart.js": CART }).path, theme: "dark" });
  await startTask(app, "Round the total");
  await shows(app.role("log"), "Rounded.");
  await app.role("tab", /^Review/).click();
  await review(app).css("[data-change=added] [data-number]").click();
  await write(app, "Round to cents");
  await app.role("button", "Send 1 comment").click();
  await app.role("dialog").role("button", "Send 1 comment").click();

  // The code moves while a second comment is being typed.
  await review(app).css('[data-line="new:2"] [data-number]').click();
  await app.css("textarea:focus").type("Start from");
  await model.release("typing");
  await shows(app, "The review catches up when you finish your comment");
  await write(app, " the fee");

  const followed = async () => {
    await shows(thread(app, 1), "Line 34");
    await shows(lineAbove(app, 1), "Math.round");
    await shows(thread(app, 2), /Line 32.*Start from the fee/s);
    await shows(lineAbove(app, 2), "let sum = 0");
    expect(await review(app).content()).not.toContain("Outdated");
  };
  await followed();
  await app.restart();
  await followed();
});

test("a comment on a spec reaches the agent, and its answer comes back there", async ({
  app,
  machine,
  model,
}) => {
  await model.script([calls("answer_comment", { id: 1, answer: "In cents." }), says("Answered.")]);
  const spec = "---\nid: cart\ntype: module-design\ntitle: The cart\n---\n\nTotals are rounded.\n";
  await app.start({ path: machine.repository("shop", { "SPEC.md": spec }).path });
  await goTo(app, "Project folder");
  await app.role("tab", /^Specs/).click();
  await app.text("The cart").click();
  await app.role("button", "Comment").click();
  await app.css(".cm-lineNumbers").text("7").click();
  await write(app, "To what?");
  await app.role("button", "Send 1 comment").click();
  await app.role("dialog").role("button", "Send 1 comment").click();

  await shows(app.css(".cm-content").label("Comment 1"), /Resolved.*To what\?.*In cents/s);
  expect(JSON.stringify(await model.requests())).toMatch(/SPEC\.md:7.*Totals are rounded/);
  await app.screenshot("review-spec");
});

test("the diff unfolds, splits and hides whitespace, and says what it cannot show", async ({
  app,
  machine,
}) => {
  const numbered = (count: number) => Array.from({ length: count }, (_, at) => `${at + 1}.\n`);
  const dot = (rgb: string) =>
    Buffer.from(`47494638396101000100800000${rgb}0000002c00000000010001000002024401003b`, "hex");
  const wide = (word: string) => `${"x".repeat(3 << 20)} ${word} ${"y".repeat(2 << 20)}\n`;
  const shop = machine.repository("shop", {
    "a.txt": numbered(99).join(""),
    "b-latin.txt": Buffer.from("caf\xE9\n", "latin1"),
    "c-dot.gif": dot("ff0000"),
    "d.sh": "true\n",
    "e-wide.txt": wide("before"),
  });
  shop.write({
    "a.txt": numbered(99).with(49, "fifty\n").with(89, "  90.\n").join(""),
    "b-latin.txt": Buffer.from("caf\xE8\n", "latin1"),
    "c-dot.gif": dot("00ff00"),
    "e-wide.txt": wide("after"),
    "f-long.txt": numbered(50_020).join(""),
  });
  chmodSync(join(shop.path, "d.sh"), 0o755);
  await app.start({ path: shop.path });
  await goTo(app, "Project folder");
  await app.role("tab", /^Review/).click();

  const first = file(app, "a.txt");
  await first.label("Show the 20 lines before").click();
  await shows(first, /Show 26 unchanged lines\s+27\./);
  await app.press("w");
  await shows(first, "Changes to whitespace are hidden in 1 line.");
  await app.press("u");
  await shows(first.css("div:has(> [data-change=removed] + [data-change=added])"), /^50\.\s+fifty/);

  const open = (path: string) => app.label("Changed files").title(path).click();
  await open("b-latin.txt");
  await shows(file(app, "b-latin.txt"), /not UTF-8.*caf\uFFFD.*caf\uFFFD/s);
  await shows(file(app, "c-dot.gif"), /Before\s+1 × 1.*After\s+1 × 1/s);
  await shows(file(app, "d.sh"), "now executable");
  await app.screenshot("review-notes");
  await app.role("button", "Everything").click();
  await app.role("option", /^(?!Everything|Since|The last|Uncommitted)/).click();
  await shows(app.role("tabpanel", /^Changes/), "5 files");
  await shows(file(app, "a.txt").css("[data-change=added]"), "1.");
  await app.role("button", "Show everything").click();
  await open("e-wide.txt");
  await shows(file(app, "e-wide.txt"), /shows only 5,000 characters.*x before y.*x after y/s);
  await open("f-long.txt");
  await shows(file(app, "f-long.txt"), "cut short, and leaves out 20 changed lines");
});
