// Steps for pointing at a name in code.
import { Button, Origin } from "selenium-webdriver";
import { expect, Key, type Page } from "./harness";

/** Finds the middle of `name`, in the first line on show that has `context`, and scrolls it into view. */
const FIND = `
  const [name, context, within] = arguments;
  const lines = [...document.querySelectorAll(within)].filter((it) => !it.closest("[inert]"));
  const line = lines.find((it) => it.textContent.includes(context));
  if (!line) return null;
  line.scrollIntoView({ block: "nearest" });
  let at = line.textContent.indexOf(name, line.textContent.indexOf(context)) + (name.length >> 1);
  for (const walk = document.createTreeWalker(line, NodeFilter.SHOW_TEXT); walk.nextNode(); at -= walk.currentNode.length) {
    if (at >= walk.currentNode.length) continue;
    const range = new Range();
    range.setStart(walk.currentNode, at);
    range.setEnd(walk.currentNode, at + 1);
    const { x, y, width, height } = range.getBoundingClientRect();
    return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };
  }`;

export function nameIn(app: Page, context: string, name: string, within = "code, .cm-line") {
  async function over() {
    const find = () =>
      app.driver.executeScript<{ x: number; y: number } | null>(FIND, name, context, within);
    await expect.poll(find).not.toBeNull();
    await app.settled();
    return app.driver.actions().move({ origin: Origin.VIEWPORT, ...(await find()), duration: 0 });
  }
  return {
    rest: async () => (await over()).perform(),
    click: async () => (await over()).click().perform(),
    // The driver drops a held key between the steps of one sequence.
    async follow() {
      await (await over()).perform();
      await app.driver.actions({ async: true }).keyDown(Key.CONTROL).perform();
      await app.driver.actions({ async: true }).click().perform();
      await app.driver.actions({ async: true }).keyUp(Key.CONTROL).perform();
    },
    async choose(item: string) {
      await (await over()).press(Button.RIGHT).release(Button.RIGHT).perform();
      await app.role("menuitem", new RegExp(`^${item}`)).click();
    },
  };
}

export const peek = (app: Page) => app.css("[data-peek]");

export const selectedText = (app: Page) => ({
  content: () => app.driver.executeScript<string>("return String(getSelection())"),
});
