// What surrounds the window: a window manager, a tray, notifications and a file manager's drags.
import { once } from "node:events";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { WAIT } from "./locator";
import { binary, firstLine, type Machine } from "./machine";

const eventually = <T>(attempt: () => T) => vi.waitFor(attempt, WAIT);

export class Desktop {
  /** What has crossed the session bus. */
  private heard = "";

  private constructor(private readonly machine: Machine) {}

  static async start(machine: Machine) {
    const desktop = new Desktop(machine);
    await machine.startDesktop();
    machine
      .start("dbus-monitor")
      .stdout?.setEncoding("utf8")
      .on("data", (text) => {
        desktop.heard += text;
      });
    // It takes no window that appears while it is still starting.
    await firstLine(machine.start("openbox", ["--sm-disable", "--startup", "echo up"]));
    await eventually(() => expect(desktop.heard).toContain("NameLost"));
    return desktop;
  }

  private run(line: string, ...more: string[]) {
    const [program = "", ...args] = line.split(" ");
    return this.machine.home.run(program, ...args, ...more);
  }

  async startTray() {
    const place = "--edge bottom --align left --widthtype pixel --width 64 --height 32";
    const tray = this.machine.start("trayer", place.split(" "));
    await eventually(() => this.run("xdotool search --onlyvisible --class trayer"));
    return tray;
  }

  async startNotifications() {
    this.machine.home.write({ ".dunstrc": "[urgency_normal]\ntimeout = 0\n" });
    this.machine.start("dunst", ["-config", ".dunstrc"]);
    await eventually(() => this.run("dunstctl count"));
  }

  /** The titles of the visible windows. */
  windows() {
    const titles = this.run("wmctrl -l").match(/(?<=^\S+\s+\d+\s+\S+ ).*/gm);
    return [...(titles ?? [])];
  }

  /** `x,y,width,height` of the app's window. */
  place() {
    return this.run("wmctrl -lG")
      .match(/(\s+\d+){4}(?=\s+\S+ Signalbox$)/m)?.[0]
      .trim()
      .split(/\s+/)
      .join();
  }

  move(place: string) {
    this.run(`wmctrl -F -r Signalbox -e 0,${place}`);
  }

  /** As its close button does. */
  close(title = "Signalbox") {
    this.run("wmctrl -F -c", title);
  }

  /** Real keys, to the window with this title once it has the focus. */
  async press(title: string, ...keys: string[]) {
    await eventually(() => expect(this.run("xdotool getactivewindow getwindowname")).toBe(title));
    this.run("xdotool key", ...keys);
  }

  /** Starts the app again, and gives its exit code. */
  async launchAgain(...args: string[]) {
    const [code] = await once(this.machine.start(binary("signalbox-desktop"), args), "exit");
    return code;
  }

  /** The tray menu's labels, without the one that its root is given. */
  trayMenu() {
    const [, sender, path] =
      [...this.heard.matchAll(/sender=(\S+) .* path=(\S+); .*dbusmenu; member=LayoutUpdated/g)].at(
        -1,
      ) ?? [];
    const ask = `dbus-send --print-reply --dest=${sender} ${path} com.canonical.dbusmenu.GetLayout`;
    const layout = this.run(`${ask} int32:0 int32:-1 array:string:label`);
    return [...layout.matchAll(/variant\s+string "(.+)"$/gm)].slice(1).map(([, label]) => label);
  }

  /** Clicks the tray's icon, and picks from its menu by keys. */
  async fromTray(...keys: string[]) {
    await eventually(() => expect(this.run("xwininfo -tree -name panel")).toMatch(/signalbox/i));
    await this.pick(16, 1184, keys);
  }

  /** Clicks the bar's first menu, and picks from it by keys. */
  async fromFileMenu(...keys: string[]) {
    const corner = this.run("xwininfo -name Signalbox").match(/Corners:\s+\+(\d+)\+(\d+)/);
    await this.pick(Number(corner?.[1]) + 16, Number(corner?.[2]) + 12, keys);
  }

  private async pick(x: number, y: number, keys: string[]) {
    const popups = () =>
      this.run("xwininfo -root -children").match(/0x\w+(?= "signalbox-desktop")/gi) ?? [];
    const isOpen = (id: string) =>
      /IsViewable.*Override Redirect State: yes/s.test(this.run(`xwininfo -id ${id}`));
    // GTK drops a menu that cannot grab the pointer, which the window manager holds for a moment.
    await eventually(async () => {
      this.run(`xdotool mousemove ${x} ${y} click 1`);
      await vi.waitUntil(() => popups().some(isOpen), 5000);
    });
    this.run("xdotool key", ...keys, "Return");
  }

  /** Each as `title: body`. */
  notifications() {
    const calls = this.heard.matchAll(
      /member=Notify\n(?:.*\n){3}\s+string "(.*)"\n\s+string "(.*)"/g,
    );
    return [...calls].map(([, title, body]) => `${title}: ${body}`);
  }

  async clickNotification() {
    await eventually(() => expect(this.run("dunstctl count displayed")).not.toBe("0"));
    this.run("dunstctl action");
    this.run("dunstctl close-all");
  }

  /** The count that a dock would show. */
  badge() {
    return Number([...this.heard.matchAll(/string "count"\s+variant\s+int64 (\d+)/g)].at(-1)?.[1]);
  }
}

/** Drags a file or folder from another program onto the middle of the window. */
export async function dropOnWindow(machine: Machine, path: string) {
  const pointer = (steps: string) => machine.home.run("xdotool", ...steps.split(" "));
  // Debian's own Python is the one that has GTK.
  const source = machine.start("/usr/bin/python3", [join(import.meta.dirname, "drag.py"), path]);
  const ended = once(source, "exit");
  let said = "";
  source.stdout?.on("data", (text) => {
    said += text;
  });
  await eventually(() => expect(said).toContain("ready"));
  pointer("mousemove 10 10 mousedown 1 mousemove 40 40");
  await eventually(() => {
    pointer("mousemove 950 600 mousemove 960 600");
    expect(said).toContain("accepted");
  });
  pointer("mouseup 1");
  await ended;
}
