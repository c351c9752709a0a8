// The UI in Chromium, against `signalbox serve`.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { calls, expect, Key, type Page, says, serve, Tunnel, test } from "./harness";
import { askToLand, composer, goTo, inbox, picture, shows, startTask, typedIn } from "./steps";

const CART = `export function total(items) {
  let sum = 0;
  for (const item of items) sum += item.price;
  return sum;
}
`;
const EXAMPLE = join(import.meta.dirname, "../../docs/examples/task.mjs");

const edit = (from: string, to: string) =>
  calls("edit", { path: "cart.js", old_text: from, new_text: to });
const transcript = (page: Page) => page.css("[role=log]");
const review = (page: Page) => page.css("section[aria-label=Review]");

test("a browser is refused without the token, and with it does the main job through a dropped connection", async ({
  browse,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": CART });
  const { url, token } = await serve(machine);
  const tunnel = await Tunnel.to(url);
  await model.script([says("Count the quantity")], "Write the commit message");
  await model.script([
    edit("item.price", "item.price * item.quantity"),
    says(`The total now counts each unit. See [the server](${url}/health).`),
    { ...says("Nothing else needs it."), held: "away" },
  ]);

  const page = await browse(tunnel.url);
  await page.role("heading", "This Signalbox needs a token").appears();
  await page.label("Token or link").type("0123456789abcdef", Key.ENTER);
  await shows(page.role("alert"), "The token is wrong");
  await picture(page, "browser-refused");
  await page.errors();

  await page.driver.get(`${tunnel.url}/#token=${token}`);
  await page.role("button", "Choose a folder…").click();
  expect(await page.driver.getCurrentUrl()).toBe(`${tunnel.url}/`);
  await page.label("Folders").role("button", /^shop/).click();
  await expect.poll(() => typedIn(page.label("Folder on the host"))).toBe(shop.path);
  await page.role("button", "Choose this folder").click();
  await startTask(page, "Count the quantity");
  await page.label("Receipt").appears();
  await picture(page, "browser-chat");
  expect(await page.errors()).toEqual([]);

  // The message arrives, its answer does not, and the turn ends while the page is away.
  tunnel.loseAnswers();
  await composer(page).type("Anything else?", Key.ENTER);
  await model.reached("away");
  tunnel.cut();
  await shows(page, "Connection lost");
  await picture(page, "browser-dropped");
  await model.release("away");
  tunnel.reconnect();
  await shows(transcript(page), "Nothing else needs it.");
  await expect.poll(() => typedIn(composer(page))).toBe("");
  await page.text(/Connection lost/).disappears();
  await page.errors();

  await page.role("button", "Chat actions").click();
  await page.role("menuitem", /^Export/).click();
  const exported = () => machine.home.read("Downloads/Count the quantity.md");
  await expect.poll(exported).toContain("Nothing else needs it.");
  expect(exported().match(/Anything else\?/g)).toHaveLength(1);

  await page.role("tab", /^Review/).click();
  await shows(review(page).css("[data-change=added]"), "item.quantity");
  await review(page).role("button", "Open file").click();
  await shows(page.css(".cm-content"), "item.quantity");
  expect(await page.role("button", "Open in your editor").all()).toEqual([]);
  await (await askToLand(page)).click();
  await shows(page.role("dialog"), "Landed on main");
  expect(shop.git("show", "main:cart.js")).toContain("item.quantity");
  expect(await page.errors()).toEqual([]);

  await page.driver.navigate().refresh();
  await page.role("tab", /^Chat/).click();
  await transcript(page).role("link", "the server").click();
  await expect.poll(() => page.driver.getAllWindowHandles()).toHaveLength(2);
});

test("a phone answers, approves, comments and lands, in step with a desktop browser", async ({
  browse,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { "cart.js": CART });
  const { url, link } = await serve(machine);
  await machine.signalbox("call", "project.open", JSON.stringify({ path: shop.path }));
  const device = await machine.signalbox("device", "add", "My phone", "--url", url);
  await model.script([says("Count the quantity")], "Write the commit message");
  await model.script([
    calls("ask_user", { question: "Is a missing quantity an error?", choices: ["Yes", "No"] }),
    calls("shell", { command: "git --version", outside_sandbox: "To see which git this is." }),
    edit("item.price", "item.price * item.count"),
    says("The total now multiplies each **price** by its `count`."),
    edit("item.count", "item.quantity"),
    calls("answer_comment", { id: 1, answer: "Renamed to `quantity`." }),
    says("Renamed."),
  ]);
  const [desk, phone] = await Promise.all([browse(link), browse(device.link, { phone: true })]);
  const tab = (name: RegExp) => phone.css("nav[aria-label=Panes]").role("button", name);
  async function seen(name: string) {
    await picture(phone, `phone-${name}`);
    expect(await phone.driver.executeScript(CUT_OFF), name).toEqual([]);
  }

  await Promise.all(
    [desk, phone].map((page) => page.label("Recent projects").text("shop").click()),
  );
  await startTask(desk, "Count the quantity in the total");
  await shows(inbox(phone), /Needs you\s+Count the quantity/i);
  await seen("inbox");
  await goTo(phone, "Count the quantity in the total");
  await shows(phone, "Is a missing quantity an error?");
  await seen("question");
  await phone.role("button", "No").click();
  await shows(desk.css("[data-approval=true]"), "git --version");
  await shows(phone.css("[data-approval=true]"), "git --version");
  await seen("approval");
  await phone.role("button", "Allow once").click();
  await phone.label("Receipt").appears();
  await seen("chat");

  await tab(/^Review/).click();
  await review(phone).css("[data-change=added] > [data-number]:last-of-type").click();
  await phone.css("textarea[aria-label=Comment]").type("The field is named quantity");
  await seen("comment");
  await phone.role("button", "Add comment").click();
  await desk.role("button", "Send 1 comment").appears();
  await phone.role("button", "Send 1 comment").click();
  await phone.role("dialog").appears();
  await seen("comments");
  await phone.role("dialog").role("button", /^Send/).click();
  await shows(transcript(desk), "Renamed.");
  await expect.poll(() => desk.label("Receipt").all()).toHaveLength(2);
  await shows(review(phone).css("[data-change=added]"), "item.quantity");
  await seen("review");

  const confirm = await askToLand(phone);
  await seen("land");
  await confirm.click();
  await shows(phone.role("dialog"), "Landed on main");
  await shows(inbox(desk), "On main");
  expect(shop.git("show", "main:cart.js")).toContain("item.quantity");
  await phone.driver.navigate().back();
  await goTo(phone, "New task");
  await phone.label("Task").appears();
  await seen("new-task");
  await phone.role("button", /^Inbox/).click();
  await goTo(phone, "Settings");
  await phone.role("dialog").appears();
  await seen("settings");
  expect(await phone.errors()).toEqual([]);

  await machine.signalbox("device", "revoke", "My phone");
  await shows(phone, "was revoked");
  expect(await phone.content()).not.toContain("shop");
});

/** Runs in the page. Controls that reach past either edge of the screen. */
const CUT_OFF = `return [...document.querySelectorAll("button:not([role=tab]), input, textarea")]
  .filter((control) => control.checkVisibility({ visibilityProperty: true }))
  .filter((control) => { const { left, right } = control.getBoundingClientRect(); return left < 0 || right > screen.width; })
  .map((control) => control.outerHTML.slice(0, 200))`;

test("the example script runs a task", async ({ machine, model }) => {
  const shop = machine.repository("shop", { "cart.js": CART });
  const { url, token } = await serve(machine);
  await model.script([edit("item.price", "item.cents"), says("Done.")]);

  const args = ["--experimental-websocket", EXAMPLE, url, shop.path, "Use cents"];
  const env = { ...machine.env, SIGNALBOX_TOKEN: token };
  const { stdout } = await promisify(execFile)(process.execPath, args, { env });

  expect(stdout).toBe("succeeded\ncart.js\n");
});
