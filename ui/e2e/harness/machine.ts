import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, openSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { vi } from "vitest";
import { Folder } from "./folder";

const BINARIES =
  process.env.SIGNALBOX_BIN_DIR ?? join(import.meta.dirname, "../../../target/debug");

export const binary = (name: string) => resolve(BINARIES, name);

/** It lists no services, so nothing of the real desktop is started on demand. */
const busConfig = (socket: string) => `<busconfig>
  <type>session</type>
  <listen>unix:path=${socket}</listen>
  <policy context="default">
    <allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/>
  </policy>
</busconfig>`;

/** One person's computer: a home, a data directory, a display and a session bus. */
export class Machine {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "signalbox-e2e-")));
  /** All that programs get, so no key or setting of the developer's reaches a test. */
  readonly env: Record<string, string> = {
    PATH: process.env.PATH ?? "",
    LANG: "C.UTF-8",
    SHELL: "/bin/sh",
    HOME: join(this.root, "home"),
    SIGNALBOX_HOME: join(this.root, "data"),
    XDG_RUNTIME_DIR: join(this.root, "run"),
    GIT_CONFIG_NOSYSTEM: "1",
    NO_AT_BRIDGE: "1",
  };
  readonly home = new Folder(join(this.root, "home"), this.env);
  readonly data = new Folder(join(this.root, "data"), this.env);
  /** Standard error of everything that `start` started. */
  readonly log = join(this.root, "stderr.log");
  private readonly children: ChildProcess[] = [];

  constructor() {
    mkdirSync(join(this.root, "run"), { mode: 0o700 });
    this.home.write({
      ".gitconfig": "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
    });
  }

  folder(name: string, files: Record<string, string | Buffer> = {}) {
    return new Folder(join(this.home.path, name), this.env).write(files);
  }

  /** A repository with `files` committed on `main`. */
  repository(name: string, files: Record<string, string | Buffer>) {
    const folder = this.folder(name, files);
    folder.git("init");
    return folder.commit("Start");
  }

  /** Runs the CLI with `--json`, and returns its last line. */
  async signalbox(...args: string[]) {
    const run = promisify(execFile);
    const options = { env: this.env, maxBuffer: 1 << 30 };
    const { stdout } = await run(binary("signalbox"), ["--json", ...args], options);
    return JSON.parse(stdout.trim().split("\n").at(-1) ?? "");
  }

  /** Starts a program in a process group of its own, which ends with the test. */
  start(program: string, args: string[] = [], env: Record<string, string> = {}) {
    const child = spawn(program, args, {
      env: { ...this.env, ...env },
      cwd: this.home.path,
      detached: true,
      stdio: ["pipe", "pipe", openSync(this.log, "a")],
    });
    this.children.push(child);
    return child;
  }

  async startDesktop() {
    if (this.env.DISPLAY) return;
    const screen = "-displayfd 1 -screen 0 1920x1200x24 -nolisten tcp -noreset".split(" ");
    this.home.write({ ".bus.conf": busConfig(join(this.root, "run/bus")) });
    const [display, bus] = await Promise.all([
      firstLine(this.start("Xvfb", screen)),
      firstLine(this.start("dbus-daemon", ["--config-file=.bus.conf", "--print-address"])),
    ]);
    Object.assign(this.env, { DISPLAY: `:${display}`, DBUS_SESSION_BUS_ADDRESS: bus });
  }

  /** A real, unlocked keychain. Start it before the app. */
  async startKeychain() {
    await this.startDesktop();
    const options = ["--foreground", "--unlock", "--components=secrets"];
    this.start("gnome-keyring-daemon", options).stdin?.end("test");
    const ask = ["--print-reply", "--dest=org.freedesktop.secrets", "/org/freedesktop/secrets"];
    await vi.waitFor(() => this.home.run("dbus-send", ...ask, "org.freedesktop.DBus.Peer.Ping"), {
      timeout: 30_000,
    });
  }

  async close() {
    for (const child of this.children.reverse()) await stop(child);
  }

  remove() {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

export function firstLine(child: ChildProcess) {
  return new Promise<string>((resolve, reject) => {
    child.once("error", reject);
    child.once("exit", (code) => reject(new Error(`${child.spawnfile} exited with ${code}`)));
    if (child.stdout) createInterface(child.stdout).once("line", resolve);
  });
}

export async function stop(child: ChildProcess) {
  if (!child.pid || child.exitCode !== null || child.signalCode !== null) return;
  process.kill(-child.pid, "SIGTERM");
  await once(child, "exit");
}
