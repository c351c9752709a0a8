// `npm run screenshots`: each screen in both themes and sizes, and the README's picture.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { Key, test } from "./harness";
import { ASKING, FILES, LANDED, READY, SHOWN, WORKING } from "./sample";
import { askToLand, goTo, inbox, openFile, shoot, shows, startTask } from "./steps";

const README_PICTURE = join(import.meta.dirname, "../../docs/screenshot.png");

test("every screen", async ({ app, machine, model }) => {
  const shop = machine.repository("shop", FILES);
  for (const { prompt, steps } of [LANDED, READY, ASKING, WORKING, SHOWN]) {
    await model.script(steps, prompt);
  }
  await app.start();
  await app.label("Folder path").appears();
  await shoot(app, "welcome");
  await app.label("Folder path").fill(shop.path + Key.ENTER);
  await app.label("Task").appears();
  await shoot(app, "home");

  await startTask(app, LANDED.prompt);
  await app.label("Receipt").appears();
  await (await askToLand(app)).click();
  await shows(app.role("dialog"), "Landed on main");
  await shoot(app, "landed");
  await app.role("button", "Done").click();
  for (const { prompt } of [WORKING, READY, ASKING, SHOWN]) {
    await goTo(app, "New task");
    await startTask(app, prompt);
    await shows(app.role("log"), prompt);
  }
  await app.label("Receipt").appears();
  await shows(inbox(app), "Asks a question");
  await shows(app.label("Changed files"), "CHANGELOG.md");
  copyFileSync(await shoot(app, "chat"), README_PICTURE);

  await app.role("tab", /^Review/).click();
  await shows(app.css("section[aria-label=Review]"), "item.price * item.quantity");
  await shoot(app, "review");

  await openFile(app, "src");
  await openFile(app, "src/cart.ts");
  await app.css(".cm-content .token-keyword").click();
  await app.press(Key.chord(Key.CONTROL, "f"));
  await app.press("quantity");
  await shoot(app, "viewer");

  await app.press(Key.chord(Key.CONTROL, "k"));
  await app.role("dialog").appears();
  await shoot(app, "palette");
  await app.press(Key.ESCAPE);

  const confirm = await askToLand(app);
  await shoot(app, "land");
  shop.write({ "CHANGELOG.md": "# Changes\n\n- Gift cards.\n" }).commit("Note gift cards");
  await confirm.click();
  await shows(app.role("dialog"), "conflicts with main");
  await shoot(app, "conflicts");
  await app.press(Key.ESCAPE);

  await goTo(app, "Settings");
  await app.role("dialog").appears();
  await shoot(app, "settings");
  await app.role("dialog").text("Keyboard").click();
  await shoot(app, "keyboard");
  await app.press(Key.ESCAPE);

  await goTo(app, "Project folder");
  await shows(app, "No changes");
  await app.role("button", "Project: shop").click();
  await shoot(app, "folder");
});
