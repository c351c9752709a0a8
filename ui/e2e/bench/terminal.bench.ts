import { Key, says, test, type Window } from "../harness";
import { openTerminal, shows, startTask } from "../steps";
import { streamingChats, typing } from "./composer";
import { scale } from "./inputs";
import { median, medians, record } from "./measure";

const LINES = 2_000_000 * scale;

/** Reads a command's output from a pseudo-terminal, and does nothing with it. */
const BARE_PTY = `
import os, pty, sys, time
began = time.perf_counter()
child, terminal = pty.fork()
if child == 0: os.execvp(sys.argv[1], sys.argv[1:])
try:
    while os.read(terminal, 65536): pass
except OSError: pass
print((time.perf_counter() - began) * 1000)`;

/** From a key in the terminal until its rows match and are painted, by the page's clock. */
const untilShown = (app: Window, key: KeyboardEventInit, pattern: RegExp) =>
  app.driver.executeScript<number>(
    `const [key, pattern, began] = [arguments[0], new RegExp(arguments[1]), performance.now()];
     const rows = () => [...document.querySelectorAll("[data-rows] > div")].map((it) => it.textContent).join("\\n");
     document.querySelector("[data-terminal] textarea").dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true }));
     return (async () => {
       do await new Promise(requestAnimationFrame); while (!pattern.test(rows()));
       await new Promise(setTimeout);
       return performance.now() - began;
     })();`,
    key,
    pattern.source,
  );

test("a flood in the terminal", async ({ app, machine, model }) => {
  const shop = machine.repository("shop", { "a.txt": "a\n" });
  await model.script([says("Ready.")]);
  await app.start({ path: shop.path });
  await app.driver.manage().setTimeouts({ script: 600_000 });
  await startTask(app, "Get ready");
  await app.label("Receipt").appears();
  const screen = await openTerminal(app);
  const terminal = app.label("Terminal input");
  const type = async (command: string) => {
    await terminal.type("clear", Key.ENTER);
    await shows(screen, /^> ?\s*$/);
    await terminal.type(command);
    await shows(screen, command);
  };

  const [value, bare] = await medians(
    async () => {
      await type(`seq 1 ${LINES}`);
      return untilShown(app, { key: "Enter" }, new RegExp(`${LINES - 1}\n${LINES}\n>`));
    },
    async () => Number(shop.run("python3", "-c", BARE_PTY, "seq", "1", `${LINES}`)),
  );
  const measure = "`seq 1 2000000` in the terminal, until painted";
  record({ measure, value, unit: "ms", baseline: ["a bare PTY", bare], target: 1.5 });
  if (scale > 1) return;

  const flood = async () => {
    await type("seq 1 9999999999");
    await untilShown(app, { key: "Enter" }, /^\d{5}/);
  };
  const interrupt = () => untilShown(app, { key: "c", ctrlKey: true }, /\n> ?$/);
  const [stopped] = await medians(() => flood().then(interrupt));
  record({
    measure: "Ctrl-C in a flood, until the prompt is painted",
    value: stopped,
    unit: "ms",
    target: 100,
  });

  await streamingChats({ app, machine, model }, shop, 1);
  await openTerminal(app);
  await flood();
  const keys = await typing(app);
  await interrupt();
  record({
    measure: "A key during a flood, while a chat streams",
    value: median(keys),
    unit: "ms",
    target: 50,
  });
});
