import { existsSync } from "node:fs";
import { join } from "node:path";
import { calls, expect, Key, says, test, type Window } from "./harness";
import { fromPalette, receipts, shows, startTask } from "./steps";

const say = (app: Window, message: string) => app.label("Message").type(message, Key.ENTER);

test("a refused command asks to leave the sandbox, and runs only when it is allowed", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "lint.sh": "echo clean" });
  const command = "mkdir -p ~/.local/bin && cp lint.sh ~/.local/bin/lint";
  const installed = () => existsSync(join(machine.home.path, ".local/bin/lint"));
  const leaves = calls("shell", { command, outside_sandbox: "The linter goes on your PATH." });
  await model.script([calls("shell", { command }), leaves, says("I left it out.")]);
  await app.start({ path: shop.path });
  await startTask(app, "Install the linter");

  const card = app.css("[data-approval=true]");
  await shows(card, /outside the sandbox.*The linter goes on your PATH/);
  expect(await card.css("pre").content()).toBe(command);
  expect(JSON.stringify(await model.requests())).toContain("is outside the workspace");
  await app.screenshot("sandbox-approval");
  await card.role("button", "Deny").click();
  await receipts(app, 1);
  expect(installed()).toBe(false);

  await model.script([leaves, leaves, says("It is installed.")]);
  await say(app, "Go ahead");
  await card.role("button", "Always allow in this project").click();
  await shows(app.role("log", "Transcript"), "It is installed.");
  expect(installed()).toBe(true);
  await fromPalette(app, "Open the sandbox's settings");
  await app.role("tab", "Permissions").click();
  await shows(app.role("dialog"), `Run outside the sandbox: ${command}`);
  await app.screenshot("permissions");
  await app.role("dialog").role("button", "Revoke").click();
  await shows(app.role("dialog"), "Nothing is allowed beyond once");
});

test("a read-only chat, an added folder and the switches each change what the agent can do", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "a.txt": "a\n" });
  const datasets = machine.folder("datasets", { README: "" });
  const turn = async (command: string, reply: string, send = () => say(app, "Go on")) => {
    await model.script([calls("shell", { command }), says(reply)]);
    await send();
    await shows(app.role("log", "Transcript"), reply);
    await app.role("button", "Send").appears();
    return (await model.requests()).at(-1).messages.at(-1).content;
  };
  await app.start({ path: shop.path, theme: "dark", size: [1000, 700] });

  await app.role("button", "Make this chat read-only").click();
  const told = await turn("echo b > a.txt", "I only looked.", () => startTask(app, "Look"));
  expect(told).toContain("this chat is read-only");
  await app.screenshot("sandbox-read-only");
  await app.role("button", "Read-only").click();

  await fromPalette(app, "Open the sandbox's settings");
  const page = app.role("dialog");
  await shows(page, /are sandboxed with/);
  await page.label("Writable folders").type("~", Key.ENTER);
  await shows(page.role("alert"), "would open up your home folder");
  await page.label("Writable folders").fill("~/datasets");
  await page.role("button", "Add").click();
  await shows(page.label("Added folders"), datasets.path);
  await page.label("Network").text("Off").click();
  await shows(page.label("Network").css("[data-state=on]"), "Off");
  await app.screenshot("sandbox-settings");
  await app.press(Key.ESCAPE);
  expect(await turn("echo b | tee a.txt ~/datasets/new", "I wrote both.")).toContain("Exit code 0");
  expect(datasets.read("new")).toBe("b\n");

  await app.role("button", "Network off").click();
  await page.label("Use the sandbox").text("Off").click();
  await shows(page.role("alert"), "are not sandboxed");
  await app.press(Key.ESCAPE);
  await app.role("button", "Not sandboxed").appears();
  const allowOnce = async () => {
    await say(app, "Go on");
    await shows(app.css("[data-approval=true]"), "switched off");
    await app.screenshot("sandbox-none");
    await app.role("button", "Allow once").click();
  };
  await turn("echo asked > ~/free", "I asked.", allowOnce);
  await app.role("button", "Not sandboxed").click();
  await page.label("Where there is no sandbox").text("Allow").click();
  await app.press(Key.ESCAPE);
  await turn("echo unasked >> ~/free", "I did not ask.");
  expect(machine.home.read("free")).toBe("asked\nunasked\n");
});
