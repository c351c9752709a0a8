import { calls, expect, Key, says, test } from "./harness";
import { IS_REAL_FORGE, onForge } from "./harness/forge";
import { inbox, lastRequest, pictures, receipts, shows, startTask, typedIn } from "./steps";
import { writes } from "./tasks";

const cart = (sum: string) =>
  `// The cart.\nexport function total(items) {\n  return items.reduce((sum, item) => sum + ${sum}, 0);\n}\n`;
const FILES = {
  "cart.js": cart("item.price"),
  ".github/PULL_REQUEST_TEMPLATE.md": "## Why\n\n## Testing\n",
};
const MARKUP = "<img src=x onerror=alert(1)>";

test("an issue becomes a merged pull request", async ({ app, machine, model }) => {
  const shop = machine.repository("shop", FILES);
  const { api, theirs } = await onForge(machine, shop);
  await api("issues", {
    title: `The total ignores quantity ${MARKUP}`,
    body: "Two mugs cost one.",
  });
  await api("issues", { title: "Gift cards", body: "Later." });
  await model.script(Array(2).fill(says("Count quantities")), "Write the commit message");
  await model.script(
    [says("Count quantities in the total\n\n## Why\nTwo mugs cost one.\n\n## Testing\nBy hand.")],
    "<template>",
  );
  await model.script([...writes({ "cart.js": cart("item.price * item.qty") }), says("Done.")]);
  await app.start({ path: shop.path });
  const dialog = app.role("dialog");
  const page = app.role("article", "Pull request");

  await app.role("button", "Start from an issue…").click();
  await shows(dialog, "Gift cards");
  await pictures(app, "issues");
  await app.press("quantity");
  await dialog.text("Gift cards").disappears();
  await dialog.role("option", /ignores quantity <img/).click();
  await dialog.disappears();
  await pictures(app, "home-issue");
  await app.role("button", /^Start a task/).click();
  await receipts(app, 1);
  expect(await lastRequest(model)).toMatch(/other people's words.*Two mugs cost one/);

  await app.role("button", "Land").click();
  await dialog.role("button", "Push for review").click();
  await expect.poll(() => typedIn(dialog.label("Description"))).toContain("## Testing");
  await dialog.label("Open it as a draft").click();
  await pictures(app, "describe");
  await dialog.role("button", "Push and open").click();
  await dialog.role("button", "Show the pull request").click();
  await page.role("button", "Mark ready").click();
  await shows(inbox(app), "#3 open");
  const pull = await api("pulls/3");
  expect(pull.body).toMatch(/Two mugs cost one.*Closes #1$/s);

  const failure = { state: "failure", description: "total is NaN", log: `expected 6 ${MARKUP}` };
  await api(`statuses/${pull.head.sha}`, { context: "test", ...failure });
  await api(`statuses/${pull.head.sha}`, { context: "lint", state: "success" });
  const comments = [{ path: "cart.js", new_position: 3, body: `It is \`quantity\`. ${MARKUP}` }];
  await api("pulls/3/reviews", { event: "COMMENT", comments });
  await page.role("button", "Ask the forge again").click();
  await shows(inbox(app), "checks failed");
  await page.role("button", /total is NaN/).click();
  await shows(page, IS_REAL_FORGE ? "no log" : `expected 6 ${MARKUP}`);
  await shows(page, `It is quantity. ${MARKUP}`);
  expect(await page.css("img").all()).toEqual([]);
  await pictures(app, "pull-request");

  await page.role("button", "cart.js:3").click();
  const thread = app.css("[data-review]").role("group", "Comment 1");
  await shows(thread, /reviewer\s+It is quantity/);
  await pictures(app, "forge-thread");
  await model.script([
    ...writes({ "cart.js": cart("item.price * item.quantity") }),
    says("Fixed."),
  ]);
  await thread.role("button", "Send to the agent").click();
  await app.role("tab", "Chat").click();
  await receipts(app, 2);
  await app.role("tab", "Pull request").click();
  await shows(page, "differ from what was pushed");
  expect((await api("pulls/3")).head.sha).toBe(pull.head.sha);

  await page.role("button", "Reply").click();
  await app.press("Renamed it.", Key.chord(Key.CONTROL, Key.ENTER));
  await page.role("button", "Post").click();
  await page.role("button", "Post").disappears();
  await page.role("button", "Push…").click();
  await dialog.role("button", "Push to the pull request").click();
  await dialog.role("button", "Done").click();
  await shows(page, "has no checks");
  await page.role("button", "Merge…").click();
  await dialog.role("radio", "Squash").click();
  await pictures(app, "merge");
  await dialog.role("button", "Merge").click();
  await shows(inbox(app), /Landed.*#3 merged/s);
  theirs.git("pull");
  expect(theirs.read("cart.js")).toBe(cart("item.price * item.quantity"));

  await shows(inbox(app), "1 behind");
  await app.role("button", "Sync with origin/main").click();
  await shows(inbox(app), "In sync");
  expect(shop.read("cart.js")).toBe(theirs.read("cart.js"));
});

test("someone else's pull request is read, reviewed, and read again after a force push", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", FILES);
  const { api, theirs } = await onForge(machine, shop);
  theirs.git("switch", "--create", "discounts");
  theirs
    .write({ "cart.js": cart("item.price - item.off"), "notes.md": "One\n" })
    .commit("Discount");
  theirs.git("push", "origin", "discounts");
  // Gitea takes in a push in the background, and a repository has no pull requests until then.
  if (IS_REAL_FORGE) await expect.poll(() => api("pulls")).toEqual([]);
  await api("pulls", {
    title: "Apply discounts",
    head: "discounts",
    base: "main",
    body: "Per item.",
  });
  await api("pulls/1/requested_reviewers", { reviewers: ["author"] });
  await model.script([calls("shell", { command: "echo ran > ran.txt" }), says("I could not.")]);
  await app.start({ path: shop.path });
  const dialog = app.role("dialog");
  const review = app.css("[data-review]");

  await shows(inbox(app), /Review requested\s+Apply discounts/);
  await pictures(app, "review-requested");
  await inbox(app).title("Apply discounts").click();
  await shows(review, "item.price - item.off");
  await shows(app, "Nothing runs it until you allow");
  expect(await app.role("button", "Land").all()).toEqual([]);
  await review.css('[data-line="new:3"] [data-number]').click();
  await app.press("It can go below zero.", Key.chord(Key.CONTROL, Key.ENTER));
  await app.role("button", "Finish review (1)").click();
  await dialog.role("radio", "Request changes").click();
  await pictures(app, "finish-review");
  await dialog.role("button", "Submit review").click();
  await shows(inbox(app), "changes requested");
  expect(await review.text("Show only what is new").all()).toEqual([]);

  await app.role("button", "Allow it to run…").click();
  await dialog.role("button", "Allow").click();
  await app.role("button", "Allow it to run…").disappears();
  theirs.write({ "cart.js": cart("Math.max(0, item.price - item.off)") });
  theirs.git("commit", "--all", "--amend", "--no-edit");
  theirs.git("push", "--force", "origin", "discounts");
  await machine.signalbox("call", "remote.wake", "{}");
  await review.text("Show only what is new").appears();
  await pictures(app, "foreign");
  await review.text("Show only what is new").click();
  await expect.poll(() => review.content()).not.toContain("notes.md");
  await shows(review, "Math.max");
  await app.role("button", "Allow it to run…").appears();
});

test.skipIf(IS_REAL_FORGE)(
  "a token is given in Settings, and kept in the keychain",
  async ({ app, machine, model }) => {
    const shop = machine.repository("shop", FILES);
    const { api, apiUrl, token } = await onForge(machine, shop, { signedIn: false });
    await api("issues", { title: "Gift cards", body: "Later." });
    await model.script([says("Done.")]);
    await machine.startKeychain();
    await app.start({ path: shop.path });
    const dialog = app.role("dialog");

    await app.role("button", "Start from an issue…").click();
    await dialog.role("button", "Sign in to the forge").click();
    await dialog.role("radio", "GitHub").click();
    await dialog.label("Address of the API").fill(apiUrl);
    await dialog.label("Token").fill(`wrong${Key.ENTER}`);
    await shows(dialog, "refused the token");
    await dialog.label("Token").fill(token + Key.ENTER);
    await shows(dialog, "Signed in as author");
    await pictures(app, "forges");
    expect(machine.data.read("config.toml")).not.toContain(token);
    await dialog.role("button", "Close").click();

    await app.role("button", "Start from an issue…").click();
    await app.css("[cmdk-input]").type(`#1${Key.ENTER}`);
    await dialog.disappears();
    await startTask(app, "Only the form.");
    await receipts(app, 1);
    expect(await lastRequest(model)).toContain("Gift cards");
  },
);
