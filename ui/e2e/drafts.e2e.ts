// What the person has typed or chosen is not lost, and goes where it was meant to.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { calls, expect, Key, says, test } from "./harness";
import {
  composer,
  goTo,
  lastRequest,
  pictures,
  receipts,
  shows,
  startTask,
  transcript,
  typedIn,
} from "./steps";

const IMAGE = join(import.meta.dirname, "../../icons/128x128.png");
const files = { "cart.js": "\n" };

test("the home screen's choices stay with its draft, as do a new chat's", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", files);
  const writes = calls("write", { path: "cart.js", content: "changed\n" });
  await model.script([writes, says("I may only look."), writes, says("Nor may I.")]);
  const readOnly = app.role("button", "Read-only");
  async function choose(name: string) {
    await app.role("button", "Make this chat read-only").click();
    await app.role("button", /^Model: /).click();
    await app.role("combobox", "Search models").type(name, Key.ENTER);
    await app.role("dialog").disappears();
  }
  await app.start({ path: shop.path });
  await app.label("Task").fill("Look at the cart");
  await choose("qwen3");

  await goTo(app, "Project folder");
  await composer(app).appears();
  await goTo(app, "New task");
  await readOnly.appears();
  await app.restart();
  await app.role("button", /project folder$/).click();
  await receipts(app, 1);
  expect((await model.requests()).at(-1).model).toBe("qwen3");

  await app.role("button", "New chat").click();
  await readOnly.disappears();
  await choose("llama4");
  await goTo(app, "New task");
  await app.role("button", "Make this chat read-only").appears();
  await goTo(app, "Project folder");
  await readOnly.appears();
  await composer(app).type("Look again", Key.ENTER);
  await shows(transcript(app), "Nor may I.");
  expect((await model.requests()).at(-1).model).toBe("llama4");
  expect(shop.read("cart.js")).toBe("\n");
});

test("a steer stays a steer when a question arrives, and an answer can carry an image", async ({
  app,
  machine,
  model,
}) => {
  await model.script([
    { says: "Reading.", ...calls("ask_user", { question: "Which icon?" }), held: "asking" },
    { says: "Noted.", ...calls("ask_user", { question: "Which size?" }), held: "again" },
    says("Done."),
  ]);
  await app.start({ path: machine.repository("shop", files).path });
  await startTask(app, "Change the icon");
  await model.reached("asking");

  await composer(app).type("Keep the old one too");
  await model.release("asking");
  await shows(app.label("The agent asks"), "Which icon?");
  await pictures(app, "chat-steer-or-answer");
  await composer(app).type(Key.ENTER);
  await shows(app.label("Waiting messages"), /Keep the old one too\s+After this step/);

  await expect.poll(() => typedIn(composer(app))).toBe("");
  await app.css("input[type=file]").type(IMAGE);
  await app.role("img", "Image 1").appears();
  await composer(app).type("This one", Key.ENTER);
  await model.reached("again");
  expect(await lastRequest(model)).toMatch(/answered: This one.*Keep the old one too/);
  expect(await lastRequest(model)).toContain("data:image/png");

  await expect.poll(() => typedIn(composer(app))).toBe("");
  await composer(app).type("Large");
  await model.release("again");
  await app.role("button", "Send as the answer").click();
  await receipts(app, 1);
  expect(await lastRequest(model)).toContain("answered: Large");
});

test("queued messages are taken back in their order, whichever is clicked first", async ({
  app,
  machine,
  model,
}) => {
  await model.script([{ says: "Working", stalls: true }]);
  await app.start({ path: machine.repository("shop", files).path });
  await startTask(app, "Tidy the cart");
  await shows(transcript(app), "Working");
  const waiting = app.label("Waiting messages");

  for (const first of ["li:first-child", "li:last-child"]) {
    for (const message of ["One", "Two"]) {
      await composer(app).fill(message + Key.ENTER);
      await shows(waiting, message);
      await expect.poll(() => typedIn(composer(app))).toBe("");
    }
    await waiting.css(`${first} button`).click();
    await expect.poll(() => waiting.css("li").all()).toHaveLength(1);
    await waiting.css("button").click();
    await expect.poll(() => typedIn(composer(app))).toBe("One\n\nTwo");
  }
});

test("edits to a project's settings survive another tab, and a change on disk", async ({
  app,
  machine,
}) => {
  const TOML = ".signalbox/project.toml";
  const shop = machine.repository("shop", { [TOML]: 'check = "make test"\n' });
  await app.start({ path: shop.path });
  const dialog = app.role("dialog");
  const save = dialog.role("button", "Save and trust");
  await goTo(app, "Settings");
  await dialog.role("tab", "Project").click();

  await dialog.label("Run command").fill("make serve");
  await dialog.role("tab", "Keyboard").click();
  await dialog.role("tab", "Project").click();
  expect(await typedIn(dialog.label("Run command"))).toBe("make serve");

  shop.write({ [TOML]: 'check = "make check"\n' });
  await save.click();
  await shows(app, "settings are saved");
  expect(shop.read(TOML)).toMatch(/make check[\s\S]*make serve/);
  expect(await typedIn(dialog.label("Check command"))).toBe("make check");

  await dialog.label("Check command").fill("make mine");
  shop.write({ [TOML]: 'check = "make theirs"\n' });
  await save.click();
  await shows(dialog.role("alert"), "make theirs");
  await pictures(app, "settings-changed-on-disk");
  expect(shop.read(TOML)).toContain("make theirs");
  await dialog.role("button", "Keep my edits").click();
  await save.click();
  await expect.poll(() => shop.read(TOML)).toContain("make mine");
});

test("a draft and the keys that the released version stored still load", async ({
  app,
  machine,
}) => {
  const shop = machine.repository("shop", files);
  const host = (method: string, params: object) =>
    machine.signalbox("call", method, JSON.stringify(params));
  const { project } = await host("project.open", { path: shop.path });
  const image = { mediaType: "image/png", base64: readFileSync(IMAGE, "base64") };
  const stored = {
    [`draft.text:${project.id}`]: "Half a thought",
    [`draft.images:${project.id}`]: [image],
    keys: { "task.new": "$mod+U" },
  };
  for (const [key, value] of Object.entries(stored))
    await host("view.save", { key, value: JSON.stringify(value) });

  await app.start({ path: shop.path });
  await shows(app.role("button", /^New task/), /Ctrl\s*U/);
  await app.label("Task").type(", finished");
  const savedText = async () => JSON.stringify((await host("view.load", {})).values);
  await expect.poll(savedText).toContain("Half a thought, finished");
  await app.restart();

  expect(await typedIn(app.label("Task"))).toBe("Half a thought, finished");
  await app.role("img", "Image 1").appears();
  expect(await app.label("Drafts from other windows").all()).toEqual([]);
});
