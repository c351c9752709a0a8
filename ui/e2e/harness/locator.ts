import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Key, type WebDriver, type WebElement } from "selenium-webdriver";
import { vi } from "vitest";

export const WAIT = { timeout: 30_000, interval: 50 };

const TESTING_LIBRARY = readFileSync(
  createRequire(import.meta.url).resolve(
    "@testing-library/dom/dist/@testing-library/dom.umd.min.js",
  ),
  "utf8",
);

/** Runs in the page. Each step searches inside what the step before it found. */
const FIND = `
  if (!window.TestingLibraryDom) return null;
  const matcher = (m) => (m?.source ? new RegExp(m.source, m.flags) : (m ?? undefined));
  const search = (within, { by, value, name }) =>
    by === "Css"
      ? [...within.querySelectorAll(value)]
      : TestingLibraryDom["queryAllBy" + by](within, matcher(value), { name: matcher(name) });
  const found = arguments[0].reduce((all, step) => all.flatMap((e) => search(e, step)), [document.body]);
`;

/**
 * Runs in the page, and gives the reason why a person could not click the element yet. The driver
 * aims first and clicks later, so it misses what is still moving.
 */
const WHY_NOT_CLICKABLE = `
  const element = arguments[0];
  if (element.disabled) return "Disabled";
  const box = () => element.getClientRects()[0] ?? element.getBoundingClientRect();
  const isOnTop = () => {
    const { left, right, top, bottom } = box();
    const middle = (from, to, size) => (Math.max(0, from) + Math.min(size, to)) / 2;
    const hit = document.elementFromPoint(middle(left, right, innerWidth), middle(top, bottom, innerHeight));
    return element.contains(hit);
  };
  if (!isOnTop()) element.scrollIntoView({ block: "center", inline: "nearest" });
  const frame = () => new Promise(requestAnimationFrame);
  const before = JSON.stringify(box());
  return frame().then(frame).then(() => {
    if (JSON.stringify(box()) !== before) return "Moving";
    if (!isOnTop()) return "Covered";
    // The pointer comes from elsewhere, so two clicks in one place are not a double click.
    dispatchEvent(new PointerEvent("pointermove", { clientX: -100, clientY: -100 }));
    return element.disabled ? "Disabled" : null;
  });
`;

const WHY_NOT_TYPABLE = `return arguments[0].matches(":disabled, [inert] *") ? "Disabled" : null;`;

/** A string matches the whole text; a pattern, any part of it. */
type Matcher = string | RegExp;
type Step = { by: string; value: unknown; name?: unknown };

const portable = (matcher?: Matcher) =>
  matcher instanceof RegExp ? { source: matcher.source, flags: matcher.flags } : matcher;

/** Describes elements as a person would. An action waits until one is ready, then acts once. */
export class Locator {
  constructor(
    private readonly session: () => WebDriver,
    private readonly steps: Step[] = [],
  ) {}

  role(role: string, name?: Matcher) {
    return this.inside({ by: "Role", value: role, name: portable(name) });
  }

  label(label: Matcher) {
    return this.inside({ by: "LabelText", value: portable(label) });
  }

  text(text: Matcher) {
    return this.inside({ by: "Text", value: portable(text) });
  }

  title(title: Matcher) {
    return this.inside({ by: "Title", value: portable(title) });
  }

  css(selector: string) {
    return this.inside({ by: "Css", value: selector });
  }

  /** What matches now, without waiting. */
  all() {
    return this.find<WebElement>("found");
  }

  /** The text of each match now. Use it with `expect.poll`. */
  texts() {
    return this.find<string>("found.map((element) => element.innerText)");
  }

  /** The text of all matches now, as one string. Use it with `expect.poll`. */
  async content() {
    return (await this.texts()).join("\n");
  }

  appears() {
    return this.ready();
  }

  async disappears() {
    await vi.waitFor(async () => {
      if ((await this.all()).length > 0) throw new Error(`Still there: ${this}`);
    }, WAIT);
  }

  async click() {
    await (await this.ready(WHY_NOT_CLICKABLE)).click();
  }

  /** Two clicks at one place, as a person makes them, whatever is there by the second. */
  async doubleClick(apartMs = 120) {
    const origin = await this.ready(WHY_NOT_CLICKABLE);
    const mouse = this.session().actions().move({ origin, duration: 0 });
    await mouse.press().release().pause(apartMs).press().release().perform();
  }

  /** Replaces what a field holds, by typing. */
  async fill(text: string) {
    await this.type(Key.chord(Key.CONTROL, "a"));
    await this.type(text || Key.BACK_SPACE);
  }

  async type(...keys: string[]) {
    await (await this.ready(WHY_NOT_TYPABLE)).sendKeys(...keys);
  }

  toString() {
    return JSON.stringify(this.steps);
  }

  private async find<T>(result: string): Promise<T[]> {
    const script = `${FIND} return ${result};`;
    const found = await this.session().executeScript<T[] | null>(script, this.steps);
    if (found) return found;
    await this.session().executeScript(TESTING_LIBRARY);
    return this.find(result);
  }

  private inside(step: Step) {
    return new Locator(this.session, [...this.steps, step]);
  }

  /** Waits for a first match, of which the script `whyNot` has nothing to say. */
  private ready(whyNot?: string) {
    return vi.waitFor(async () => {
      const [element] = await this.all();
      if (!element) throw new Error(`Not found: ${this}`);
      const reason = whyNot && (await this.session().executeScript<string | null>(whyNot, element));
      if (reason) throw new Error(`${reason}: ${this}`);
      return element;
    }, WAIT);
  }
}
