import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Key, type WebDriver } from "selenium-webdriver";
import { Locator } from "./locator";

const SCREENSHOTS = join(import.meta.dirname, "../../screenshots");

const MODIFIERS = [Key.SHIFT, Key.CONTROL, Key.ALT, Key.META];

/** The UI, in the window or in a browser. As a locator, it is the whole page. */
export abstract class Page extends Locator {
  constructor() {
    super(() => this.driver);
  }

  abstract get driver(): WebDriver;

  /** Sends keys to whatever has the focus. It names no element, which could be drawn anew meanwhile. */
  async press(...keys: string[]) {
    const actions = this.driver.actions({ async: true });
    const held: string[] = [];
    for (const key of [...keys.join(""), Key.NULL]) {
      if (key === Key.NULL) {
        for (const modifier of held.splice(0).reverse()) actions.keyUp(modifier);
      } else if (MODIFIERS.includes(key)) {
        actions.keyDown(key);
        held.push(key);
      } else {
        actions.keyDown(key).keyUp(key);
      }
    }
    await actions.perform();
  }

  /** Waits until fonts have loaded, transitions have ended and two more frames are drawn. */
  async settled() {
    await this.driver.executeScript(`
      const frame = () => new Promise(requestAnimationFrame);
      // One whose element is removed or hidden meanwhile may never say that it has finished.
      const isEnding = (a) => a.playState === "running" && !a.pending && a.effect.getComputedTiming().endTime < 2000;
      const ended = () => frame().then(() => document.getAnimations().some(isEnding) && ended());
      return document.fonts.ready.then(frame).then(ended);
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
    const seen = async () => `${await this.content()}\nScreenshot: ${await this.screenshot(name)}`;
    console.error(await seen().catch((why) => `The page does not answer: ${why}`));
  }
}
