// Going on after a failure, a stop or a step back.
import { calls, expect, Key, type Page, says, test } from "./harness";
import {
  composer,
  goTo,
  inbox,
  lastRequest,
  pictures,
  receipts,
  shows,
  startTask,
  transcript,
  typedIn,
} from "./steps";
import { worktreeOf } from "./tasks";

const FAILS = { fails: { status: 400, message: "Not today." } };
const PRICED = "\n[providers.local.models.scripted]\nprice = { input = 10, output = 50 }\n";
const files = { "cart.js": "\n" };

async function goBackTo(app: Page, message: string, draft = message) {
  await transcript(app).label("You").text(message).click();
  await transcript(app).css("div:has(> article):hover").role("button", "Go back to here").click();
  await app.role("dialog").role("button", "Go back").click();
  await app.role("dialog").disappears();
  await expect.poll(() => typedIn(composer(app))).toBe(draft);
}

/** Sends a second message once the first turn has ended, and goes back to before it. */
async function discardSecondTurn(app: Page) {
  await receipts(app, 1);
  await composer(app).type("Discarded", Key.ENTER);
  await receipts(app, 2);
  await goBackTo(app, "Discarded");
}

test("Retry after going back goes on in the chat on screen", async ({ app, machine, model }) => {
  await model.script([FAILS, FAILS, says("The first one, at last.")]);
  await app.start({ path: machine.repository("shop", files).path });
  await startTask(app, "First");

  await discardSecondTurn(app);
  await transcript(app).role("button", "Retry").click();

  await shows(transcript(app), "The first one, at last.");
  expect(await lastRequest(model)).not.toContain("Discarded");
});

test("Continue after going back goes on in the chat on screen", async ({ app, machine, model }) => {
  await model.script([{ says: "Looking", stalls: true }, FAILS, says("Going on.")]);
  await app.start({ path: machine.repository("shop", files).path });
  await startTask(app, "First");
  await shows(transcript(app), "Looking");
  await app.role("button", "Stop").click();

  await discardSecondTurn(app);
  await app.role("button", "Continue").click();

  await shows(transcript(app), "Going on.");
  expect(await lastRequest(model)).not.toContain("Discarded");
});

test("Raise the cap after going back goes on in the chat on screen", async ({
  app,
  machine,
  model,
}) => {
  machine.data.write({ "config.toml": `${model.config}${PRICED}\n[caps]\nday = 0.4\n` });
  const costly = { ...calls("read", { path: "cart.js" }), usage: { input: 45_000, output: 1000 } };
  await model.script([costly, says("Under the new cap.")]);
  await app.start({ path: machine.repository("shop", files).path });
  await startTask(app, "First");

  await discardSecondTurn(app);
  await transcript(app).role("button", "Raise the cap").click();
  await app.role("button", "Raise and go on").click();

  await shows(transcript(app), "Under the new cap.");
  expect(await lastRequest(model)).not.toContain("Discarded");
});

test("going back to a steer keeps what the turn wrote before it", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", files);
  await model.script([
    { says: "One first.", ...calls("write", { path: "one", content: "1\n" }), held: "one" },
    calls("write", { path: "two", content: "2\n" }),
    says("Both are written."),
  ]);
  await app.start({ path: shop.path });
  await startTask(app, "Write one");
  await model.reached("one");
  await composer(app).type("And two", Key.ENTER);
  await shows(app.label("Waiting messages"), "And two");
  await model.release("one");
  await receipts(app, 1);

  await goBackTo(app, "And two");

  expect(worktreeOf(shop).git("status", "--short")).toBe("?? one");
});

test("going back while autopilot plans gives the earlier plan, with Approve", async ({
  app,
  machine,
  model,
}) => {
  await model.script([says("Plan A."), says("Plan B."), { says: "Building A.", stalls: true }]);
  await app.start({ path: machine.repository("shop", files).path });
  await app.label("Task").fill("Tidy the cart");
  await app.role("button", "Run on autopilot…").click();
  await app.role("button", "Start planning").click();
  await receipts(app, 1);
  await composer(app).type("Another way", Key.ENTER);
  await receipts(app, 2);

  await goBackTo(app, "Another way");
  await app.role("region", "Autopilot").role("button", "Approve the plan").click();

  await shows(transcript(app), /Plan A\.[\s\S]*The plan is approved[\s\S]*Building A/);
  expect(await lastRequest(model)).not.toContain("Plan B");

  await app.role("region", "Autopilot").role("button", "Pause").click();
  await shows(inbox(app), "Autopilot is paused");
});

test("a failure stays in the inbox until it is dismissed, though another chat finishes", async ({
  app,
  machine,
  model,
}) => {
  await model.script([FAILS, calls("write", { path: "one", content: "1\n" }), says("Written.")]);
  await app.start({ path: machine.repository("shop", files).path });
  await startTask(app, "Tidy the cart");
  await shows(inbox(app), "Did not finish");

  await app.role("button", "New chat").click();
  await composer(app).type("Write one", Key.ENTER);
  await shows(transcript(app), /Written\.[\s\S]*1 file changed/);
  await shows(inbox(app), /Needs you[\s\S]*Did not finish/i);

  await goTo(app, "Tidy the cart");
  await shows(transcript(app), "Not today.");
  await pictures(app, "chat-failed");
  await app.label("Receipt").role("button", "Dismiss").click();
  await shows(inbox(app), /Ready to review/i);
  await app.label("Receipt").role("button", "Dismiss").disappears();
});

test("a failure can still be retried after a compaction", async ({ app, machine, model }) => {
  await model.script([says("Done."), FAILS, says("In short."), says("The second, at last.")]);
  await app.start({ path: machine.repository("shop", files).path });
  await startTask(app, "First");
  await receipts(app, 1);
  await composer(app).type("Second", Key.ENTER);
  await receipts(app, 2);
  await composer(app).type("/compact ", Key.ENTER);
  await receipts(app, 3);

  await transcript(app).role("button", "Retry").click();

  await shows(transcript(app), "The second, at last.");
  await app.role("button", "Dismiss").disappears();
});

test("raising the cap after /compact gives the summary", async ({ app, machine, model }) => {
  machine.data.write({ "config.toml": `${model.config}${PRICED}\n[caps]\nchat = 0.4\n` });
  await model.script([
    { ...says("Done."), usage: { input: 45_000, output: 1000 } },
    says("In short."),
  ]);
  await app.start({ path: machine.repository("shop", files).path });
  await startTask(app, "Tidy the cart");
  await receipts(app, 1);

  await composer(app).type("/compact ", Key.ENTER);
  await transcript(app).role("button", "Raise the cap").click();
  await app.role("button", "Raise and go on").click();

  await transcript(app)
    .role("button", /^Summarised from/)
    .click();
  await shows(transcript(app), "In short.");
  expect(await model.requests()).toHaveLength(2);
});

test("/compact during a turn waits for its end", async ({ app, machine, model }) => {
  await model.script([{ ...says("Done."), held: "turn" }, says("In short.")]);
  await app.start({ path: machine.repository("shop", files).path });
  await startTask(app, "Tidy the cart");
  await model.reached("turn");

  await composer(app).type("/compact ", Key.ENTER);
  await shows(app.label("Waiting messages"), /\/compact\s+After this turn/);
  await model.release("turn");

  await shows(transcript(app), /Done\.[\s\S]*Summarised from/);
});

test("the model hears of an undo on Continue, and the notice is translated", async ({
  app,
  machine,
  model,
}) => {
  await model.script([
    calls("write", { path: "one.js", content: "1\n" }),
    { says: "Next", stalls: true },
    says("Starting over."),
  ]);
  await app.start({ path: machine.repository("shop", files).path });
  await startTask(app, "Write one");
  await shows(transcript(app), "Next");
  await app.role("button", "Stop").click();
  await app.role("button", "Undo this turn").click();
  await shows(app.label("Receipt"), "Undone");

  await app.role("button", "Continue").click();

  await shows(transcript(app), /You undid 1 change\.[\s\S]*Starting over\./);
  expect(await lastRequest(model)).toMatch(/took out the changes of the turn.*Write one/);
  await machine.signalbox(
    "call",
    "view.save",
    JSON.stringify({ key: "language", value: '"zh-CN"' }),
  );
  await app.restart();
  await shows(app.role("log"), "你撤销了 1 项更改。");
});

test("a draft comes along when going back, and the notice leaves Send free", async ({
  app,
  machine,
  model,
}) => {
  await model.script([says("One."), says("Two."), says("Three.")]);
  await app.start({ path: machine.repository("shop", files).path, size: [1200, 800] });
  await startTask(app, "First");
  await receipts(app, 1);
  await composer(app).type("Second", Key.ENTER);
  await receipts(app, 2);
  await composer(app).type("Half a thought");

  await goBackTo(app, "Second", "Second\n\nHalf a thought");
  await app.screenshot("went-back");
  await app.role("button", /^Send/).click();

  await shows(transcript(app), "Three.");
  await app.role("button", "Redo").appears();
});
