import { expect, Key, test, type Window } from "./harness";
import type { Machine } from "./harness/machine";
import { goTo, openTerminal, shows } from "./steps";

const CART = "// 购物车 cart\nexport function total(items) {\n  return items.length;\n}\n";
const chord = (key: string) => Key.chord(Key.CONTROL, Key.SHIFT, key);

async function start(app: Window, machine: Machine, theme: "light" | "dark") {
  const numbers = Array.from({ length: 300 }, (_, index) => `line ${index + 1}\n`).join("");
  const shop = machine.repository("shop", { "src/cart.js": CART, "long.txt": numbers });
  await app.start({ path: shop.path, theme, env: { SHELL: "/bin/bash" } });
  await goTo(app, "Project folder");
  return { shop, screen: await openTerminal(app) };
}

/** Moves the mouse to the middle of the first cell of this text. */
async function pointAt(app: Window, text: string) {
  const point = await app.driver.executeScript<{ x: number; y: number }>(
    `const run = [...document.querySelectorAll("[data-rows] span")].findLast((it) => it.textContent.includes(arguments[0]));
     const [range, at] = [new Range(), run.textContent.indexOf(arguments[0])];
     range.setStart(run.firstChild, at);
     range.setEnd(run.firstChild, at + 1);
     const { x, y, width, height } = range.getBoundingClientRect();
     return { x: Math.round(x + width / 2), y: Math.round(y + height / 2) };`,
    text,
  );
  return app.driver.actions().move({ ...point, duration: 0 });
}

test("vim takes the mouse and the app's own keys, survives a reload, and its save shows in Changes", async ({
  app,
  machine,
}) => {
  const { shop, screen } = await start(app, machine, "dark");
  await app.role("button", "More for this terminal").click();
  await app.role("menuitem", "Move to the centre").click();
  await expect.poll(async () => (await screen.content()).split("\n").length).toBeGreaterThan(35);
  await app
    .label("Terminal input")
    .type("vim --clean -n -c 'set mouse=a number' src/cart.js", Key.ENTER);
  await shows(screen, "购物车");

  await (await pointAt(app, "length")).click().perform();
  await app.press("cwsize wrong", Key.chord(Key.CONTROL, "w"));
  await app.press("/* 个 */", Key.ESCAPE, ":vsplit long.txt", Key.ENTER);
  await shows(screen, /line 3 .*items\.size \/\* 个 \*\//);
  await app.screenshot("terminal-vim-dark");

  await app.driver.navigate().refresh();
  await shows(screen, /line 3 .*items\.size/);
  await app.label("Terminal input").type(":wqa", Key.ENTER);
  await shows(screen, /^> vim .*\n> ?\s*$/);
  expect(shop.read("src/cart.js")).toContain("return items.size /* 个 */;");
  await shows(app.role("tabpanel", /^Changes/), "cart.js");
});

test("less, resizing, Ctrl-C in a flood, closing a busy tab, and a restart", async ({
  app,
  machine,
}) => {
  const { screen } = await start(app, machine, "light");
  await app.press("less long.txt", Key.ENTER);
  await shows(screen, /^line 1\n/);
  await app.press(Key.ARROW_DOWN, Key.ARROW_DOWN);
  await shows(screen, /^line 3\n/);
  await app.press("qyes", Key.ENTER);
  await shows(screen, /^y\ny\n/);
  await app.press(Key.chord(Key.CONTROL, "c"));
  await shows(screen, /\n> ?$/);

  await app.press("clear; printf '%0100d\\n' 7", Key.ENTER);
  await shows(screen, /^0{99}7\n/m);
  await app.resize(1000, 700);
  await shows(screen, /^0{1,60}7\n/m);
  await app.press("stty size", Key.ENTER);
  await shows(screen, new RegExp(`^${(await screen.content()).split("\n").length} \\d\\d$`, "m"));

  await app.role("button", "New terminal").click();
  await app.role("button", "Close terminal 2").appears();
  await app.label("Terminal input").type("printf '\\e]2;server\\a'; sleep 300", Key.ENTER);
  await shows(app.role("navigation", "Terminals"), "server");
  await app.screenshot("terminal-small-light");
  await app.role("button", "Close terminal 2").click();
  await shows(app.role("dialog"), "sleep");
  await app.role("button", "End and close").click();
  await app.role("button", "Close terminal 2").disappears();

  await app.restart();
  await shows(screen, /stty size\n\d+ \d+\n>\s*\n─+\n.*[$#]/);
  await app.label("Terminal input").type("exit 3", Key.ENTER);
  await app.text("The shell exited with code 3.").appears();
  await app.role("button", "Start a new shell").click();
  await shows(screen, /exit 3[\s\S]*─+\n.*[$#]/);
});

test("text can be found, copied, pasted, read plainly, followed and sent to the agent", async ({
  app,
  machine,
}) => {
  const { shop, screen } = await start(app, machine, "light");
  shop.write({
    "report.sh": String.raw`cat long.txt
printf '\e[32m✓\e[m adds an item  \e[2m3 ms\e[m  世界 😀 é \e[3mitalic\e[m \e[4:3;58;5;1mcurly\e[m\n'
printf '\e[1;37;41m FAIL \e[m at src/cart.js:3:10 \e[38;2;200;90;20mhttp://localhost:5173\e[m\n'
printf '┌──┬──┐\n│ab│字│ ▁▃▅█\n└──┴──┘\n'`,
  });
  await app.press("bash report.sh", Key.ENTER);
  await shows(screen, "└──┴──┘");

  await (await pointAt(app, "adds")).doubleClick().perform();
  await app.role("button", "Copy").appears();
  await app.screenshot("terminal-light");
  await app.press(chord("c"));
  await app.press("echo pasted:");
  await app.press(chord("v"));
  await shows(screen, "pasted:adds");
  await app.press(Key.ENTER);

  // Real key events, so that they pass through the system's input method.
  const keys = (...names: string[]) =>
    machine.home.run("xdotool", "key", "--delay", "60", ...names);
  machine.home.run(
    "xdotool",
    "search",
    "--onlyvisible",
    "--name",
    "^Signalbox$",
    "windowfocus",
    "--sync",
  );
  machine.home.run("setxkbmap", "us", "-variant", "intl");
  keys("numbersign", "dead_acute", "e", "x", "Return");
  await shows(screen, "> #éx\n>");

  await app.press(chord("f"));
  await app.label("Find in terminal").type("line 12");
  await shows(app.css("search"), "11 of 11");
  await app.press(Key.ENTER);
  await shows(app.css("search"), "10 of 11");
  await shows(screen, "line 128");
  await app.screenshot("terminal-find-light");
  await app.press(Key.ESCAPE);
  await app.role("button", "Jump to the end").click();

  await app.press(chord("r"));
  const plain = await app.label("Terminal output").appears();
  await expect.poll(() => plain.getProperty("value")).toMatch(/line 1\n[\s\S]*FAIL/);
  await app.press(Key.ESCAPE);

  const end = await pointAt(app, "FAIL");
  await end.click().click().click().perform();
  await app.role("button", "Send to agent").click();
  const draft = await app.label("Message").appears();
  await expect
    .poll(() => draft.getProperty("value"))
    .toContain("```text\n FAIL  at src/cart.js:3:10");

  await (await pointAt(app, "cart.js:3")).click().perform();
  await shows(app.css(".cm-content"), "items.length");
});
