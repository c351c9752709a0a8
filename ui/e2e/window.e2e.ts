import { calls, expect, Key, says, test, type Window } from "./harness";
import { binary, firstLine, stop } from "./harness/machine";
import { goTo, shows, startTask } from "./steps";

const numbered = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("");

const read = (app: Window, selector: string, expression: string) =>
  app.driver.executeScript(
    `const e = document.querySelector(arguments[0]); return ${expression}`,
    selector,
  );

test("unsent text, the theme and a folded region survive a restart", async ({ app, machine }) => {
  const shop = machine.repository("shop", { "cart.js": "// empty\n" });
  await app.start({ path: shop.path, theme: "light" });
  await app.label("Task").fill("Half a thought 你好");
  await app.role("button", "Show or hide the inbox").click();
  await app.press(Key.chord(Key.CONTROL, "k"));
  await app.role("combobox").fill("theme dark");
  await app.press(Key.ENTER);
  await expect
    .poll(async () => (await machine.signalbox("call", "view.load")).values.theme)
    .toContain("dark");

  await app.restart();

  expect(await (await app.label("Task").appears()).getAttribute("value")).toBe(
    "Half a thought 你好",
  );
  expect(await read(app, "html", "e.dataset.theme")).toBe("dark");
  expect(await app.role("navigation", "Inbox").all()).toEqual([]);
});

test("the window takes over when the host that it dialled exits", async ({
  app,
  machine,
  model,
}) => {
  const host = machine.start(binary("signalbox"), ["serve", "--port", "0"]);
  await firstLine(host);
  await model.script([says("First answer."), says("Second answer.")]);
  await app.start({ path: machine.repository("shop", { "cart.js": "" }).path });
  await startTask(app, "Say something");
  await app.label("Receipt").appears();

  await stop(host);

  await app.label("Message").fill(`And again${Key.ENTER}`);
  await shows(app.role("log"), /First answer.*Second answer/s);
});

test("the transcript follows a reply only while it is at the end", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": "// empty\n" });
  const long = numbered(60, (index) => `Paragraph ${index}.\n\n`);
  await model.script([
    { ...calls("read", { path: "cart.js" }), says: long, held: "read" },
    says(`${long}The end.`),
  ]);
  await app.start({ path: shop.path });
  await app.label("Task").fill(`Talk at length${Key.ENTER}`);
  const fromEnd = () => read(app, "[role=log]", "e.scrollHeight - e.scrollTop - e.clientHeight");
  await app.text("Paragraph 59.").appears();
  await expect.poll(fromEnd).toBeLessThan(2);

  await goTo(app, "New task");
  await goTo(app, "Talk at length");
  await app.text("Paragraph 59.").appears();
  await app.settled();
  await expect.poll(fromEnd).toBeLessThan(2);

  await read(app, "[role=log]", "e.scrollTop = 0");
  await app.role("button", "Latest").appears();
  await model.release("read");
  await app.label("Receipt").appears();

  expect(await read(app, "[role=log]", "e.scrollTop")).toBe(0);
  await app.role("button", "Latest").click();
  await expect.poll(fromEnd).toBeLessThan(2);
});

test("a review of 1,000 files and 20,000 lines draws only what is near the view", async ({
  app,
  machine,
}) => {
  const shop = machine.repository("shop", { "README.md": "Shop\n" });
  shop.write({ "a-long.js": numbered(20_000, (index) => `const line${index} = ${index};\n`) });
  for (let index = 1000; index < 2000; index++)
    shop.write({ [`many/${index}.js`]: `export default ${index};\n` });
  await app.start({ path: shop.path });
  await goTo(app, "Project folder");
  await app.role("tab", /Review/).click();
  const review = app.css("section[aria-label=Review]");
  await expect.poll(() => review.content()).toContain("const line0 = 0;");

  await read(app, "section[aria-label=Review]", "e.scrollTop = 200000");
  await expect.poll(() => review.content()).toContain("const line10000 = 10000;");
  expect((await review.css("[data-change]").all()).length).toBeLessThan(400);

  await read(app, "[aria-label='Changed files']", "e.scrollTop = e.scrollHeight");
  await app.css("[aria-label='Changed files'] [title='many/1999.js']").click();
  await expect.poll(() => review.content()).toContain("export default 1999;");
  expect((await review.css("article").all()).length).toBeLessThan(30);
});
