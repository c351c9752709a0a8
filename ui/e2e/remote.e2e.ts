// The window as a host for other devices, and as a client of another host.
import { join } from "node:path";
import getPort from "get-port";
import { calls, expect, Key, says, serve, Tunnel, test } from "./harness";
import { askToLand, fromPalette, inbox, picture, shows, startTask, typedIn } from "./steps";

// One test, since each start of the window costs seconds.
test("the window lets a device in and shuts it out, and works on a remote host meanwhile", async ({
  app,
  machine,
  model,
}) => {
  const far = machine.folder("far", { "config.toml": model.config });
  const shop = machine.repository("shop", { "cart.js": "old\n" });
  const remote = await serve(machine, { SIGNALBOX_HOME: far.path });
  const tunnel = await Tunnel.to(remote.url);
  await model.script([says("Renew the cart")], "Write the commit message");
  await model.script([
    calls("write", { path: "cart.js", content: "new\n" }),
    { ...says("Renewed."), held: "away" },
  ]);
  await machine.startKeychain();
  await app.start({ path: machine.repository("notes", { "a.md": "\n" }).path });

  const port = await getPort({ host: "127.0.0.1" });
  const knock = (token: string) =>
    fetch(`http://127.0.0.1:${port}/api/token`, {
      headers: { Authorization: `Bearer ${token}` },
    }).then(
      ({ status }) => status,
      () => "closed",
    );
  await inbox(app).text("Settings").click();
  await app.role("tab", "Remote access").click();
  await app.label("Port").fill(`${port}${Key.ENTER}`);
  await shows(app.role("dialog"), `forward port ${port}`);
  expect(await knock("")).toBe("closed");
  await app.role("radio", "On").click();
  await app.role("button", "Add a device").click();
  const [address, token = ""] = (await typedIn(app.label("Link")))?.split("#token=") ?? [];
  expect([address, await knock(token)]).toEqual([`http://127.0.0.1:${port}/`, 204]);
  const code = await app.role("img", "QR code of the link").appears();
  await expect.poll(() => code.getProperty("naturalWidth")).toBeGreaterThan(0);
  await picture(app, "remote-invitation");
  await app.role("button", "Done").click();
  await picture(app, "remote-access");

  await app.role("tab", "Remote hosts").click();
  await app.label("Address").fill(new URL(tunnel.url).host);
  await app.label("Token").fill(`0123456789abcdef${Key.ENTER}`);
  await shows(app.role("alert"), "The token is wrong");
  await picture(app, "remote-hosts");
  await app.label("Token").fill(`${remote.token}${Key.ENTER}`);
  await app.label("Folder path").fill(`${shop.path}${Key.ENTER}`);
  await startTask(app, "Renew the cart");
  await model.reached("away");
  await app.role("log").appears();
  tunnel.cut();
  await shows(app, "Connection lost");
  await model.release("away");
  tunnel.reconnect();
  await shows(app.role("log"), "Renewed.");
  await app.label("Receipt").appears();
  await picture(app, "remote-task");
  expect(shop.worktrees()[0]?.path).toContain(join(far.path, "worktrees"));
  await (await askToLand(app)).click();
  await shows(app.role("dialog"), "Landed on main");
  expect(shop.read("cart.js")).toBe("new\n");

  await app.restart();
  await shows(app.css("header"), "notes");
  await expect.poll(() => knock(token)).toBe(204);
  await fromPalette(app, "Connect a phone");
  await app.label("My phone").role("button", "Revoke").click();
  await expect.poll(() => knock(token)).toBe(401);
  await app.role("radio", "Off").click();
  await expect.poll(() => knock(token)).toBe("closed");

  // The keychain has the token.
  await app.role("tab", "Remote hosts").click();
  await app.label(tunnel.url).role("button", "Open").click();
  await shows(inbox(app), "Renew the cart");
  await expect.poll(() => tunnel.connections()).toBe(1);
  await app.role("button", "Back to this computer").click();
  await app.role("button", /notes/).appears();
  await expect.poll(() => tunnel.connections()).toBe(0);
  const holders = `grep -rl -e ${token} -e ${remote.token} "$0" || true`;
  expect(machine.home.run("sh", "-c", holders, machine.root)).toBe("");
});
