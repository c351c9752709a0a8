// The window as a host for other devices, and as a client of another host.
import { join } from "node:path";
import getPort from "get-port";
import { calls, expect, Key, says, serve, Tunnel, test } from "./harness";
import { askToLand, fromPalette, inbox, shows, startTask, typedIn } from "./steps";

test("remote access is switched on, outlasts a restart, and a revoked device is shut out", async ({
  app,
  browse,
  machine,
}) => {
  const port = await getPort({ host: "127.0.0.1" });
  const health = () =>
    fetch(`http://127.0.0.1:${port}/health`).then(
      ({ ok }) => ok,
      () => false,
    );
  await app.start({ path: machine.repository("shop", { "cart.js": "\n" }).path });
  await inbox(app).text("Settings").click();
  await app.role("tab", "Remote access").click();
  await app.label("Port").fill(`${port}${Key.ENTER}`);
  await shows(app.role("dialog"), `forward port ${port}`);
  expect(await health()).toBe(false);

  await app.role("radio", "On").click();
  await app.role("button", "Add a device").click();
  const link = (await typedIn(app.label("Link"))) ?? "";
  await app.role("img", "QR code of the link").appears();
  const phone = await browse(link, { phone: true, dark: true });
  await shows(phone, "New task");
  await shows(app, "My phone has connected");
  await app.screenshot("remote-invitation");
  await app.role("button", "Done").click();
  await app.screenshot("remote-access");

  await app.quit();
  await shows(phone, "Connection lost");
  await phone.screenshot("phone-dropped");
  await app.start();
  await expect.poll(health).toBe(true);
  await phone.driver.executeScript("dispatchEvent(new Event('online'))");
  await phone.text(/Connection lost/).disappears();
  await inbox(app).appears();
  await fromPalette(app, "Connect a phone");
  await app.label("My phone").role("button", "Revoke").click();
  await shows(phone, "was revoked");
  await phone.screenshot("phone-revoked");

  await app.role("radio", "Off").click();
  await expect.poll(health).toBe(false);
  const token = link.slice(-32);
  expect(() => machine.data.run("grep", "-rq", token, ".", machine.log)).toThrow();
});

test("the window opens a remote host, works there, and comes back", async ({
  app,
  machine,
  model,
}) => {
  const far = machine.folder("far", { "config.toml": model.config });
  const shop = machine.repository("shop", { "cart.js": "old\n" });
  const { url, token } = await serve(machine, { SIGNALBOX_HOME: far.path });
  const tunnel = await Tunnel.to(url);
  await model.script([says("Renew the cart")], "Write the commit message");
  await model.script([
    calls("write", { path: "cart.js", content: "new\n" }),
    { ...says("Renewed."), held: "away" },
  ]);
  await machine.startKeychain();
  await app.start({ path: machine.repository("notes", { "a.md": "\n" }).path, theme: "dark" });

  await inbox(app).appears();
  await fromPalette(app, "Open a remote host");
  await app.label("Address").fill(new URL(tunnel.url).host);
  await app.label("Token").fill(`0123456789abcdef${Key.ENTER}`);
  await shows(app.role("alert"), "The token is wrong");
  await app.screenshot("remote-hosts");
  await app.label("Token").fill(`${token}${Key.ENTER}`);
  await app.role("button", "Choose a folder…").click();
  await app
    .label("Folders")
    .role("button", /^notes/)
    .appears();
  await app.screenshot("remote-folders");
  await app.label("Folder on the host").fill(shop.path);
  await app.role("button", "Choose this folder").click();
  await startTask(app, "Renew the cart");
  await model.reached("away");
  await app.role("log").appears();

  tunnel.cut();
  await shows(app, "Connection lost");
  await model.release("away");
  tunnel.mend();
  await shows(app.role("log"), "Renewed.");
  await app.label("Receipt").appears();
  await app.screenshot("remote-task");
  expect(shop.worktrees()[0]?.path).toContain(join(far.path, "worktrees"));
  await (await askToLand(app)).click();
  await shows(app.role("dialog"), "Landed on main");
  expect(shop.read("cart.js")).toBe("new\n");

  // It starts on its own host, and the keychain has the token.
  await app.restart();
  await shows(app.css("header"), "notes");
  await fromPalette(app, "Open a remote host");
  await app.label(tunnel.url).role("button", "Open").click();
  await app.text(/^Remote host: /).appears();
  await shows(inbox(app), "Renew the cart");
  await app.role("button", "Back to this computer").click();
  await app.role("button", /notes/).appears();
  expect(() => machine.data.run("grep", "-rq", token, ".", machine.log)).toThrow();
});
