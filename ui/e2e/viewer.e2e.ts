import { once } from "node:events";
import { rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { calls, expect, Key, says, test, type Window } from "./harness";
import { control, goTo, openFile, shows, startTask, typedIn } from "./steps";

const numbered = (count: number, name: string) =>
  Array.from({ length: count }, (_, index) => `export function ${name}${index + 1}() {}\n`).join(
    "",
  );

/** The text of the line at the top of the viewer. */
const topLine = (app: Window) =>
  app.driver.executeScript<string>(`
    const { left, top } = document.querySelector(".cm-scroller").getBoundingClientRect();
    return document.elementFromPoint(left + 120, top + 12).closest(".cm-line")?.textContent`);

test("a long file is coloured, outlined and searched, and keeps its place through edits", async ({
  app,
  machine,
}) => {
  const shop = machine.repository("shop", { "cart.js": numbered(5000, "step") });
  await app.start({ path: shop.path });
  await goTo(app, "Project folder");
  const viewer = app.css(".cm-content");
  await openFile(app, "cart.js");
  await shows(viewer.css(".token-function"), "step1");

  await app.press(control("g"));
  await app.role("combobox").type(`3000${Key.ENTER}`);
  await shows(viewer.css(".token-function"), "step3000");
  await expect.poll(() => topLine(app)).toMatch(/step29\d\d/);
  // The editor corrects its scroll once it has measured the lines.
  await app.settled();
  const top = await topLine(app);
  shop.write({
    "cart.js": numbered(70, "above") + numbered(5000, "step").replace("step3001", "edited"),
  });
  await shows(viewer.css(".token-function"), "edited");
  await expect.poll(() => topLine(app)).toBe(top);

  await app.role("button", "Outline").click();
  await shows(app.css("[aria-label=Outline] [aria-selected=true]"), "step3000");
  await app.label("Outline").text("step2998").click();
  await shows(app.css(".cm-activeLineGutter"), "3068");

  await app.press(control("f"));
  const find = app.label("Find");
  await find.fill("ABOVE");
  await shows(app.css("search output"), "1 of 70");
  await app.press("7");
  await shows(app.css("search output"), "1 of 2");
  await find.type(Key.ENTER);
  await shows(app.css(".cm-activeLineGutter"), "70");
  await app.role("button", "Match case").click();
  await shows(app.css("search output"), "No matches");
  await find.type(Key.ESCAPE);
  await find.disappears();

  await app.press(control("l"));
  await expect.poll(() => typedIn(app.label("Message"))).toBe("cart.js:70\n```js\nabove7\n```\n");
});

test("a very long file shows its start, then all of it", async ({ app, machine }) => {
  const shop = machine.repository("shop", { "cart.js": numbered(20_000, "step") });
  await app.start({ path: shop.path });
  await goTo(app, "Project folder");
  await openFile(app, "cart.js");
  await shows(app.css(".cm-content:focus .token-function"), "step1");

  await app.press(control(Key.END));
  await shows(app.css(".cm-content .token-function"), "step20000");
});

test("typing offers the agent or the person's editor, and a line takes a comment", async ({
  app,
  machine,
}) => {
  const shop = machine.repository("shop", { "cart.js": numbered(3, "step") });
  machine.home.write({ "editor.sh": 'echo "$1" > "$HOME/opened"' });
  await app.start({ path: shop.path });
  await goTo(app, "Project folder");
  await app.press(control(","));
  await app.role("tab", "Editor").click();
  await app.label("Command").fill(`sh ${machine.home.path}/editor.sh {file}:{line}`);
  await app.press(Key.ESCAPE);
  await openFile(app, "cart.js");
  await app.css(".cm-content:focus").appears();

  await app.press(Key.ARROW_DOWN, "x");
  await app.role("button", "Ask the agent").appears();
  await app.role("status").role("button", "Open in your editor").click();
  await expect.poll(() => machine.home.read("opened")).toBe(`${shop.path}/cart.js:2\n`);
  expect(await app.css(".cm-line").texts()).toContain("export function step2() {}");

  await app.css(".cm-lineNumbers").text("3").click();
  await app.css(".cm-content textarea:focus").type("Check this", control(Key.ENTER));
  await app.css(".cm-content textarea").disappears();
  await shows(app.css(".cm-content"), /step3.*Check this/s);
  await app.css(".cm-content:focus").appears();
  await app.press(control(Key.HOME));
  await app.press(Key.chord(Key.ALT, "c"));
  await app.css(".cm-content textarea:focus").appears();
});

test("each kind of bad file gets a usable view or a notice", async ({ app, machine }) => {
  const shop = machine.repository("shop", {
    "cart.js": "const before = 1;\n",
    "one-line.js": `${"minified();".repeat(480_000)}theEnd();`,
    "latin.txt": Buffer.from("caf\xE9 au lait\n", "latin1"),
    "data.bin": Buffer.from([0, 1, 2]),
    "broken.png": Buffer.from([0, 1, 2]),
  });
  machine.home.write({ "private.txt": "not for the viewer" });
  symlinkSync("../private.txt", join(shop.path, "outside"));
  shop.write({ "huge.log": Buffer.alloc(100 << 20, "x") });
  await app.start({ path: shop.path });
  await goTo(app, "Project folder");
  const viewer = app.css(".cm-content");

  await openFile(app, "cart.js");
  await shows(viewer, "before");
  rmSync(join(shop.path, "cart.js"));
  await shows(app, "This file is gone");
  shop.write({ "cart.js": "const back = 2;\n" });
  await shows(viewer, "back");

  await openFile(app, "one-line.js");
  await shows(viewer, "minified();");
  await app.press(control("f"));
  await app.label("Find").fill("theEnd");
  await shows(app.css(".cm-searchMatch-selected"), "theEnd");

  for (const [name, seen] of Object.entries({
    "latin.txt": /not UTF-8.*caf\uFFFD au lait/s,
    "data.bin": /A binary file/,
    "broken.png": /cannot be drawn/,
    "huge.log": /Too large to show.*100 MB/s,
    outside: /\.\.\/private\.txt/,
  })) {
    await openFile(app, name);
    await shows(app.css(`section[aria-label='${name}']`), seen);
  }
  expect(await app.content()).not.toContain("not for the viewer");
});

/** A server on this machine that notes every request. */
async function listener(onTestFinished: (end: () => void) => void) {
  const asked: unknown[] = [];
  const server = createServer((request, response) => response.end(() => asked.push(request.url)));
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { asked, remote: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test("a preview shows tables, images and diagrams, and hostile Markdown is inert", async ({
  app,
  machine,
  onTestFinished,
}) => {
  const { asked, remote } = await listener(onTestFinished);
  const name = "<img src=x onerror=window.ran=1>.md";
  const shop = machine.repository("shop", {
    "cart.js": numbered(300, "step"),
    "logo.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20" onload="top.ran=1">
      <script>top.ran=1</script><image href="${remote}/inner.png"/></svg>`,
    [name]: [
      "# Title <script>window.ran=1</script>",
      "| a | b |\n|---|---|\n| 1 | <b onclick=window.ran=1>2</b> |",
      `![Logo](logo.svg) ![far](${remote}/far.png) ![up](../../private.png) ![gone](gone.png)`,
      `<iframe src="${remote}/frame"></iframe><style>@import "${remote}/style"</style>`,
      "[run](javascript:window.ran=1) [the code](cart.js#L200)",
      `\`\`\`mermaid\ngraph LR\n  a["<img src='${remote}/node.png'>"] --> b\n  click a "javascript:window.ran=1"\n\`\`\``,
    ].join("\n\n"),
  });
  await app.start({ path: shop.path });
  await goTo(app, "Project folder");
  await app.press(control("p"));
  await app.role("combobox").type("onerror");
  await shows(app.role("option"), name);
  await app.press(Key.ENTER);

  const preview = app.label(`Preview of ${name}`);
  await shows(preview.role("heading"), "Title <script>window.ran=1</script>");
  await shows(preview.role("cell"), "<b onclick=window.ran=1>2</b>");
  await shows(preview, "gone (no such image in this workspace)");
  await preview.role("img", "Diagram").appears();
  const logo = await preview.role("img", "Logo").appears();
  await expect.poll(() => logo.getAttribute("naturalWidth")).toBe("40");
  await shows(app.role("tab", name), name);
  const live =
    "iframe, img:not([src^='data:']), a[href^=javascript], [data-viewer] :is(script, style, b)";
  expect(await app.css(live).all()).toEqual([]);

  await preview.role("link", "the code").click();
  await shows(app.css(".cm-activeLineGutter"), "200");
  expect(await app.driver.executeScript("return window.ran ?? 'nothing ran'")).toBe("nothing ran");
  expect(asked).toEqual([]);
});

test("markup from a model or a file name stays text, and the page loads nothing remote", async ({
  app,
  machine,
  model,
  onTestFinished,
}) => {
  const { asked, remote } = await listener(onTestFinished);
  const markup = "<img src=x onerror=window.ran=1>";
  await model.script([
    calls("write", { path: `${markup}.txt`, content: "text\n" }),
    says(`${markup}\n\n![chart](${remote}/chart.png) [run](javascript:window.ran=1)`),
  ]);
  await app.start({ path: machine.repository("shop", { "cart.js": "" }).path });
  await startTask(app, "Show some markup");

  await shows(app.role("log"), "chart run");
  await shows(app.role("log"), markup);
  await shows(app.label("Changed files"), markup);
  expect(await app.css("img[src=x], img[src^=http], a[href^=javascript]").all()).toEqual([]);

  const refused = await app.driver.executeScript(
    `document.head.append(Object.assign(document.createElement("script"), { text: "window.ran = 1" }));
     const image = Object.assign(new Image(), { src: arguments[0] });
     return Promise.allSettled([image.decode(), fetch(arguments[0])])
       .then((results) => [window.ran ?? "no script", ...results.map((result) => result.status)]);`,
    remote,
  );
  expect(refused).toEqual(["no script", "rejected", "rejected"]);
  expect(asked).toEqual([]);
});
