import type { ChildProcess } from "node:child_process";
import { accessSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import getPort from "get-port";
import { Builder, type WebDriver } from "selenium-webdriver";
import { vi } from "vitest";
import { WAIT } from "./locator";
import { binary, type Machine, stop } from "./machine";
import { Page } from "./page";

/** With no graphics card, the app keeps its compositor only for screenshots. The benchmark takes none. */
const AS_FOR_A_PERSON = import.meta.env.MODE === "bench" &&
  !existsSync("/dev/dri") && { WEBKIT_DISABLE_COMPOSITING_MODE: "1" };

type Launch = {
  /** The PATH argument. */
  path?: string;
  theme?: "light" | "dark";
  size?: [width: number, height: number];
  env?: Record<string, string>;
  /** Another binary than the app. */
  program?: string;
};

/** The real desktop app under WebKitWebDriver. */
export class Window extends Page {
  private running?: {
    driver: WebDriver;
    server: ChildProcess;
    pid: number;
    startedAt: number;
    barHeight?: number;
  };
  private last: Launch = {};

  constructor(private readonly machine: Machine) {
    super();
  }

  get process() {
    if (!this.running) throw new Error("The app is not running; call start first.");
    return this.running;
  }

  get driver(): WebDriver {
    return this.process.driver;
  }

  async start(launch: Launch = {}) {
    await this.launch(launch);
    await this.resize(...(launch.size ?? [1440, 900]));
  }

  /** Starts it, and leaves the window as it comes. */
  async launch(launch: Launch = {}) {
    const { path, theme, env, program = "signalbox-desktop" } = launch;
    this.last = launch;
    const app = binary(program);
    accessSync(app);
    await this.machine.startDesktop();

    const port = await getPort({ host: "127.0.0.1" });
    const url = `http://127.0.0.1:${port}`;
    const server = this.machine.start("WebKitWebDriver", [`--port=${port}`], {
      TAURI_WEBVIEW_AUTOMATION: "true",
      GTK_THEME: theme === "dark" ? "Adwaita:dark" : "Adwaita",
      ...(program === "signalbox-desktop" && AS_FOR_A_PERSON),
      ...env,
    });
    server.stdout?.resume();
    await vi.waitFor(() => fetch(`${url}/status`), WAIT);

    // The driver does not tell the app's process id, so a shell notes it and becomes the app.
    const pidFile = join(this.machine.root, "app.pid");
    const args = ["-c", 'echo $$ > "$0"; exec "$@"', pidFile, app, ...(path ? [path] : [])];
    const driver = await new Builder()
      .disableEnvironmentOverrides()
      .usingServer(url)
      .withCapabilities({
        browserName: "wry",
        "webkitgtk:browserOptions": { binary: "/bin/sh", args },
      })
      .build();
    const pid = Number(readFileSync(pidFile, "utf8"));
    this.running = { driver, server, pid, startedAt: statSync(pidFile).mtimeMs };
  }

  /** Starts again as before, but with no PATH argument. */
  async restart(changes: Launch = {}) {
    await this.quit();
    await this.start({ ...this.last, path: undefined, ...changes });
  }

  /** SIGKILL stands for a crash. */
  async quit(signal: "SIGTERM" | "SIGKILL" = "SIGTERM") {
    if (!this.running) return;
    const { pid, server } = this.running;
    this.running = undefined;
    if (isRunning(pid)) process.kill(pid, signal);
    try {
      await vi.waitUntil(() => !isRunning(pid), WAIT);
    } finally {
      await stop(server);
    }
  }

  /** Gives the page this size. The menu bar comes on top, and is a little taller in Chinese. */
  async resize(width: number, height: number) {
    this.process.barHeight ??= await vi.waitFor(() => this.measureBar(), WAIT);
    await this.driver
      .manage()
      .window()
      .setRect({ width, height: height + this.process.barHeight });
    const fits = `return innerWidth === ${width} && Math.abs(innerHeight - ${height}) < 10`;
    await vi.waitUntil(() => this.driver.executeScript(fits), WAIT);
  }

  private async measureBar() {
    const outer = await this.driver.manage().window().getRect();
    const inner = "return { width: innerWidth, height: innerHeight }";
    const page = await this.driver.executeScript<{ width: number; height: number }>(inner);
    const bar = outer.height - page.height;
    const plausible = this.last.program ? bar === 0 : bar > 10 && bar < 50;
    if (outer.width !== page.width || !plausible) throw new Error(`Not laid out yet: ${bar}`);
    return bar;
  }
}

/** A process that has exited stays listed, as a zombie, until its parent asks about it. */
export function isRunning(pid: number) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
