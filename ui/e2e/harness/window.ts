import type { ChildProcess } from "node:child_process";
import { accessSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import getPort from "get-port";
import { Builder, type WebDriver } from "selenium-webdriver";
import { vi } from "vitest";
import { Locator, PATIENCE } from "./locator";
import { binary, type Machine, stop } from "./machine";

const SCREENSHOTS = join(import.meta.dirname, "../../screenshots");

type Launch = {
  /** The PATH argument. */
  path?: string;
  theme?: "light" | "dark";
  size?: [width: number, height: number];
  env?: Record<string, string>;
  /** Another binary than the app. */
  program?: string;
};

/** The real desktop app under WebKitWebDriver. As a locator, it is the whole page. */
export class Window extends Locator {
  private running?: { driver: WebDriver; server: ChildProcess; pid: number; startedAt: number };
  private last: Launch = {};

  constructor(private readonly machine: Machine) {
    super(() => this.driver);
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
      ...env,
    });
    server.stdout?.resume();
    await vi.waitFor(() => fetch(`${url}/status`), PATIENCE);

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
      await vi.waitUntil(() => !isRunning(pid), PATIENCE);
    } finally {
      await stop(server);
    }
  }

  async resize(width: number, height: number) {
    await this.driver.manage().window().setRect({ width, height });
    const fits = `return innerWidth === ${width} && innerHeight === ${height}`;
    await vi.waitUntil(() => this.driver.executeScript(fits), PATIENCE);
  }

  /** Sends keys to whatever has the focus. */
  async press(...keys: string[]) {
    // What has the focus can be drawn anew between the two calls.
    await vi.waitFor(
      () =>
        this.driver
          .switchTo()
          .activeElement()
          .sendKeys(...keys),
      PATIENCE,
    );
  }

  /** Waits until fonts have loaded, transitions have ended and two more frames are drawn. */
  async settled() {
    await this.driver.executeScript(`
      const ending = document.getAnimations().filter((a) => a.effect.getComputedTiming().endTime < 2000);
      const frame = () => new Promise(requestAnimationFrame);
      return Promise.allSettled([document.fonts.ready, ...ending.map((a) => a.finished)]).then(frame).then(frame);
    `);
  }

  /** Saves ui/screenshots/NAME.png. */
  async screenshot(name: string) {
    await this.settled();
    const file = join(SCREENSHOTS, `${name.replace(/[^\w-]+/g, "-")}.png`);
    mkdirSync(SCREENSHOTS, { recursive: true });
    writeFileSync(file, await this.driver.takeScreenshot(), "base64");
    return file;
  }

  /** Says what a failed test left on the screen. */
  async report(name: string) {
    if (!this.running) return;
    const seen = async () => `${await this.content()}\nScreenshot: ${await this.screenshot(name)}`;
    console.error(await seen().catch((why) => `The window does not answer: ${why}`));
  }
}

/** A process that has exited stays listed, as a zombie, until its parent asks about it. */
function isRunning(pid: number) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
