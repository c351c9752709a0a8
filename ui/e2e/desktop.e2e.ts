import { once } from "node:events";
import { createServer } from "node:http";
import getPort from "get-port";
import { onTestFinished } from "vitest";
import { calls, expect, Key, says, test, type Window } from "./harness";
import { Desktop, dropOnWindow } from "./harness/desktop";
import { stop } from "./harness/machine";
import { isRunning } from "./harness/window";
import { control, goTo, openTerminal, shows, startTask } from "./steps";

const QUESTION = "Quit while work is under way?";

const inProject = (app: Window, name: string) => app.label(`Project: ${name}`).appears();
const exits = (app: Window) => expect.poll(() => isRunning(app.process.pid)).toBe(false);

test("it opens by path, takes a second launch, works on in the tray, and asks before it quits", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": "" });
  machine.repository("my 博客", { "post.md": "", "blog.signalbox": "" });
  const desktop = await Desktop.start(machine);
  await Promise.all([desktop.startTray(), desktop.startNotifications()]);
  await model.script([
    { ...calls("ask_user", { question: "Keep <b> & co?" }), held: "asking" },
    { ...calls("write", { path: "post.md", content: "Hello\n" }), held: "writing" },
    says("Written."),
    { ...says("Never said."), held: "last" },
  ]);
  await app.launch({ path: shop.path });
  await inProject(app, "shop");
  await expect.poll(() => desktop.trayMenu()).toContain("Nothing is working or waiting");

  expect(await desktop.launchAgain("my 博客/blog.signalbox")).toBe(0);
  await inProject(app, "my 博客");
  expect(desktop.windows()).toEqual(["Signalbox"]);

  await startTask(app, "Write Q&A");
  await model.reached("asking");
  const task = "Write Q&A · my 博客";
  await expect
    .poll(() => desktop.trayMenu())
    .toEqual(["Show Signalbox", "Working (1)", task, "New task", "Quit Signalbox"]);
  await goTo(app, "New task");
  const place = desktop.place();
  desktop.close();
  await expect.poll(() => desktop.windows()).toEqual([]);

  await model.release("asking");
  await expect.poll(() => desktop.notifications()).toEqual([`${task}: Keep &lt;b&gt; &amp; co?`]);
  await expect.poll(() => desktop.trayMenu()).toContain("Needs you (1)");
  await expect.poll(() => desktop.badge()).toBe(1);
  await desktop.clickNotification();
  await expect.poll(() => desktop.place()).toBe(place);
  await shows(app.role("log"), "Keep <b> & co?");
  await app.label("Message").fill(`Yes${Key.ENTER}`);
  await model.reached("writing");
  await expect.poll(() => desktop.badge()).toBe(0);

  desktop.close();
  await expect.poll(() => desktop.windows()).toEqual([]);
  await model.release("writing");
  await expect.poll(() => desktop.notifications()[1]).toBe(`${task}: Ready to review`);
  await expect.poll(() => desktop.trayMenu()).toContain("Ready to review (1)");
  await desktop.fromTray("End", "Up");
  await expect.poll(() => desktop.windows()).toEqual(["Signalbox"]);
  await app.label("Task").appears();

  await goTo(app, "Write Q&A");
  await app.label("Message").fill(`More${Key.ENTER}`);
  await model.reached("last");
  await expect.poll(() => desktop.trayMenu()).toContain("Working (1)");
  await desktop.fromTray("End");
  await desktop.press(QUESTION, "Escape");
  await expect.poll(() => desktop.windows()).toEqual(["Signalbox"]);
  expect((await machine.signalbox("call", "host.underWay")).turns).toBe(1);
  await desktop.press("Signalbox", "ctrl+q");
  await desktop.press(QUESTION, "Return");
  await exits(app);
  expect(desktop.notifications()).toHaveLength(2);
});

test("with the tray gone, or no library for it, closing quits; the window keeps its place", async ({
  app,
  machine,
}) => {
  const desktop = await Desktop.start(machine);
  const tray = await desktop.startTray();
  const broken = machine.folder("lib", {
    "libayatana-appindicator3.so.1": "",
    "libappindicator3.so.1": "",
  });
  const { path } = machine.repository("shop", { "cart.js": "" });
  await app.launch({ path, env: { LD_LIBRARY_PATH: broken.path } });
  // The badge is set when the tray has been tried.
  await expect.poll(() => desktop.badge()).toBe(0);
  desktop.move("120,90,1100,720");
  await expect.poll(() => app.driver.executeScript("return innerWidth")).toBe(1100);
  const place = desktop.place();
  desktop.close();
  await exits(app);

  await app.quit();
  await app.launch();
  await expect.poll(() => desktop.trayMenu()).toContain("Quit Signalbox");
  await expect.poll(() => desktop.place()).toBe(place);
  await stop(tray);
  desktop.close();
  await exits(app);
});

test("the menu bar runs commands and leaves the terminal its keys; a dropped folder opens", async ({
  app,
  machine,
}) => {
  const desktop = await Desktop.start(machine);
  await app.launch({ path: machine.repository("shop", { "cart.js": "" }).path });
  await inProject(app, "shop");
  await dropOnWindow(machine, machine.repository("my 博客", { "post.md": "" }).path);
  await inProject(app, "my 博客");

  await goTo(app, "Project folder");
  const screen = await openTerminal(app);
  await app.press("cat -v", Key.ENTER);
  await desktop.press("Signalbox", "ctrl+n", "F10", "Return");
  await shows(screen, "^N^[[21~");
  await app.press(control("c"));

  const tabs = app.css("[data-region=centre]").role("tab");
  const [chat, review] = await tabs.all();
  if (!chat || !review) throw new Error("The centre has no tabs.");
  await app.driver.actions().dragAndDrop(review, chat).perform();
  await shows(app.css("[data-region=centre] [role=tablist]"), /Review\s+Chat/);

  await desktop.fromFileMenu("Down");
  await app.label("Task").appears();
});

test("an update is offered where a source is configured, and refused without its signature", async ({
  app,
  machine,
}) => {
  const port = await getPort({ host: "127.0.0.1" });
  const url = `http://127.0.0.1:${port}/latest.json`;
  // Minisign's formats, with bytes that sign nothing.
  const bytes = (kind: string, size: number) =>
    Buffer.from(kind.padEnd(size, "x")).toString("base64");
  const key = btoa(`untrusted comment: \n${bytes("Ed", 42)}\n`);
  const signature = btoa(
    `untrusted comment: \n${bytes("ED", 74)}\ntrusted comment: \n${bytes("", 64)}\n`,
  );
  const releases = createServer((_, reply) =>
    reply.end(JSON.stringify({ version: "99.0.0", url, signature })),
  );
  await once(releases.listen(port, "127.0.0.1"), "listening");
  onTestFinished(() => void releases.close());

  await app.launch({
    path: machine.repository("shop", { "cart.js": "" }).path,
    env: { SIGNALBOX_UPDATE_URL: url, SIGNALBOX_UPDATE_KEY: key },
  });
  // A notice stays while the pointer is on it.
  await app.text("Signalbox 99.0.0 is available.").click();
  await app.role("button", "Install and restart").click();
  await shows(app, /Could not download the update: .*signature/);
});
