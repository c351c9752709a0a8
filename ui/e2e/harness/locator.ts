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

/** Runs in the page. The driver aims first and clicks later, so it misses what is still moving. */
const IS_STILL = `
  const place = () => JSON.stringify(arguments[0].getBoundingClientRect());
  const frame = () => new Promise(requestAnimationFrame);
  const before = place();
  return frame().then(frame).then(() => place() === before);
`;

/** A string matches the whole text; a pattern, any part of it. */
type Matcher = string | RegExp;
type Step = { by: string; value: unknown; name?: unknown };

const portable = (matcher?: Matcher) =>
  matcher instanceof RegExp ? { source: matcher.source, flags: matcher.flags } : matcher;

/** Describes elements as a person would. Every action looks them up afresh, and waits for them. */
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
    return this.withFirst(async (element) => element);
  }

  async disappears() {
    await vi.waitFor(async () => {
      if ((await this.all()).length > 0) throw new Error(`Still there: ${this}`);
    }, WAIT);
  }

  click() {
    return this.whenClickable((element) => element.click());
  }

  /** Two clicks at one place, as a person makes them, whatever is there by the second. */
  async doubleClick() {
    const origin = await this.whenClickable(async (element) => element);
    const mouse = this.session().actions().move({ origin, duration: 0 });
    await mouse.press().release().pause(120).press().release().perform();
  }

  /** Replaces what a field holds, by typing. */
  async fill(text: string) {
    await this.withFirst((element) => element.sendKeys(Key.chord(Key.CONTROL, "a")));
    await this.type(text || Key.BACK_SPACE);
  }

  async type(...keys: string[]) {
    await this.withFirst((element) => element.sendKeys(...keys));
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

  private whenClickable<T>(act: (element: WebElement) => Promise<T>) {
    return this.withFirst(async (element) => {
      if (!(await element.isEnabled())) throw new Error(`Disabled: ${this}`);
      if (!(await this.session().executeScript(IS_STILL, element)))
        throw new Error(`Moving: ${this}`);
      return act(element);
    });
  }

  private withFirst<T>(act: (element: WebElement) => Promise<T>) {
    return vi.waitFor(async () => {
      const [element] = await this.all();
      if (!element) throw new Error(`Not found: ${this}`);
      return act(element);
    }, WAIT);
  }
}
