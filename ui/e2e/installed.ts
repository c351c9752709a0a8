// installer/try-deb.sh runs this, and the main job, against the installed package.
import { readdirSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { expect, test } from "./harness";
import { Desktop } from "./harness/desktop";

test("the user is not root, and cannot reach the checkout", () => {
  expect(userInfo().uid).not.toBe(0);
  expect(() => readdirSync(process.env.CHECKOUT ?? "/")).toThrow("EACCES");
});

test("the package has completions and third-party notices", ({ machine }) => {
  const complete = `. /usr/share/bash-completion/completions/signalbox
    COMP_WORDS=(signalbox work); COMP_CWORD=1; _signalbox signalbox work signalbox; echo $COMPREPLY`;
  expect(machine.home.run("bash", "-c", complete)).toBe("workspace");
  const notices = readFileSync("/usr/share/doc/signalbox/copyright", "utf8");
  for (const part of ["tauri v", "react v", "LINKING EXCEPTION", "SIL OPEN FONT LICENSE"]) {
    expect(notices).toContain(part);
  }
});

test("a double-click on a shortcut file starts it, and `signalbox .` reaches it", async ({
  machine,
}) => {
  const desktop = await Desktop.start(machine);
  const shop = machine.repository("shop", { "cart.js": "" });
  const blog = machine.repository("blog", { "post.md": "" });
  const latest = async () => (await machine.signalbox("project", "list"))[0].name;
  const { path } = await machine.signalbox("-C", shop.path, "project", "shortcut");
  await machine.signalbox("project", "open", blog.path);
  expect(machine.home.run("gio", "mime", "inode/directory")).toContain("Signalbox.desktop");

  // The shell lives on, so that the app's process group ends with the test.
  machine.start("sh", ["-c", 'gio open "$0" && exec sleep infinity', path]);
  await expect.poll(() => desktop.windows()).toEqual(["Signalbox"]);
  await expect.poll(latest).toBe("shop");
  blog.run("signalbox", ".");
  await expect.poll(latest).toBe("blog");
  expect(desktop.windows()).toEqual(["Signalbox"]);
});
