import { once } from "node:events";
import { rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { calls, expect, Key, says, test } from "./harness";
import { goTo, openFile, shows, startTask } from "./steps";

test("the viewer follows the disk, finds text, and gives a notice for what it cannot show", async ({
  app,
  machine,
}) => {
  const shop = machine.repository("shop", {
    "cart.js": "const before = 1;\n",
    "one-line.txt": "minified;".repeat(400_000),
    "data.bin": Buffer.from([0, 1, 2]),
  });
  machine.home.write({ "private.txt": "not for the viewer" });
  symlinkSync("../private.txt", join(shop.path, "outside"));
  shop.write({ "huge.log": Buffer.alloc(17 << 20, "x") });
  await app.start({ path: shop.path });
  await goTo(app, "Project folder");
  const viewer = app.css(".cm-content");

  await openFile(app, "cart.js");
  await shows(viewer, "before");
  shop.write({ "cart.js": "const after = 2;\n" });
  await shows(viewer, "after");

  await app.role("button", "Copy the path").click();
  await viewer.click();
  await app.press(Key.chord(Key.CONTROL, "f"));
  const find = app.label("Find");
  await find.type(Key.chord(Key.CONTROL, "v"));
  await expect.poll(async () => (await find.appears()).getAttribute("value")).toBe("cart.js");
  await find.fill(`AFTER${Key.ENTER}`);
  await shows(app.css(".cm-searchMatch-selected"), "after");
  await app.role("button", "Match case").click();
  await app.css(".cm-searchMatch").disappears();
  await find.type(Key.ESCAPE);
  await find.disappears();

  rmSync(join(shop.path, "cart.js"));
  await shows(app, "This file is gone");

  await openFile(app, "one-line.txt");
  await shows(viewer, "minified;");
  await openFile(app, "data.bin");
  await shows(app, "A binary file");
  await openFile(app, "huge.log");
  await shows(app, "Too large to show");
  await openFile(app, "outside");
  await shows(app, "../private.txt");
  expect(await app.content()).not.toContain("not for the viewer");
});

test("markup from a model or a file name stays text, and the page loads nothing remote", async ({
  app,
  machine,
  model,
  onTestFinished,
}) => {
  const asked: unknown[] = [];
  const server = createServer((request, response) => response.end(() => asked.push(request.url)));
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const remote = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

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
