import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, says, test, type Window } from "./harness";
import { shows, startTask } from "./steps";

const FILES = { "cart.js": "// empty\n" };

/** The window names the cause, in words and not in JSON or git's own terms. */
async function explains(app: Window, name: string, cause: string | RegExp) {
  await shows(app.css("[role=alert]"), cause);
  expect(await app.content()).not.toMatch(/\{"|fatal:|\[object /);
  await app.screenshot(`problem-${name}`);
}

test("a wrong path, a plain folder and a missing commit each lead on to a task", async ({
  app,
  machine,
  model,
}) => {
  const folder = machine.folder("notes", FILES);
  await model.script([says("Hello there.")]);
  await app.start({ path: join(machine.root, "nowhere") });
  await explains(app, "no-folder", "nowhere");

  await app.label("Folder path").fill("~/notes");
  await app.role("button", "Open").click();
  await explains(app, "no-repository", /not .*git repository/);
  await app.role("button", "Run git init").click();

  await startTask(app, "Say hello");
  await explains(app, "no-commit", /commit/);
  await app.role("button", "Make the first commit").click();

  await shows(app.role("log"), "Hello there.");
  expect(folder.git("ls-tree", "--name-only", "HEAD")).toBe("cart.js");
});

test("a git that is missing or too old is named, and a new one needs no restart", async ({
  app,
  machine,
}) => {
  const shop = machine.repository("shop", FILES);
  const programs = machine.folder("bin");
  const where = (program: string) => programs.run("sh", "-c", `command -v ${program}`);
  for (const program of ["env", "WebKitWebDriver"]) {
    symlinkSync(where(program), join(programs.path, program));
  }
  const install = (script: string) =>
    writeFileSync(join(programs.path, "git"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  machine.home.write({ ".profile": `PATH="${programs.path}"\n` });

  await app.start({ path: shop.path, env: { PATH: programs.path } });
  await explains(app, "no-git", "git is not installed");

  install("echo git version 2.20.1");
  await app.role("button", "Retry").click();
  await explains(app, "old-git", /2\.20\.1 is too old.*2\.38/s);

  install(`exec ${where("git")} "$@"`);
  await app.role("button", "Retry").click();
  await app.label("Task").appears();
});

test("no model, a broken config.toml, a refused key and a dead server lose no prompt", async ({
  app,
  machine,
  model,
}) => {
  const configure = (toml: string) => machine.data.write({ "config.toml": toml });
  configure("");
  await app.start({ path: machine.repository("shop", FILES).path });
  const retry = app.css("[role=alert]").role("button", "Retry");

  await startTask(app, "Fix the cart");
  await explains(app, "no-model", /No model/);

  const broken = 'default_model = "local/a"\n\n[providers.local\n';
  configure(broken);
  await retry.click();
  await explains(app, "config", "config.toml, line 3");
  expect(machine.data.read("config.toml")).toBe(broken);

  configure(model.config);
  await model.script([{ fails: { status: 401, message: "Bad credentials" } }]);
  await retry.click();
  await explains(app, "key", /API key.*401/);

  await model.stop();
  await retry.click();
  await expect.poll(() => app.label("Receipt").all()).toHaveLength(2);
  await explains(app, "server-down", new URL(model.url).host);
  await shows(app.role("log"), "Fix the cart");
});

test("a database from a newer version is refused untouched", async ({ app, machine }) => {
  await app.start();
  await app.label("Folder path").appears();
  await app.quit();
  const file = join(machine.data.path, "signalbox.db");
  const database = readFileSync(file);
  const USER_VERSION_OFFSET = 60;
  database.writeUInt32BE(9999, USER_VERSION_OFFSET);
  writeFileSync(file, database);

  await app.start();

  await explains(app, "newer-database", /newer/);
  expect(readFileSync(file).equals(database)).toBe(true);
});
