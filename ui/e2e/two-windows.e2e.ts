// Two windows on one host.
import { calls, expect, type Page, says, serve, Tunnel, test } from "./harness";
import type { Machine } from "./harness/machine";
import { stop } from "./harness/machine";
import {
  composer,
  control,
  goTo,
  inbox,
  lastRequest,
  picture,
  receipts,
  shows,
  startTask,
  typedIn,
} from "./steps";

async function serveShop(machine: Machine) {
  const shop = machine.repository("shop", { "cart.js": "\n" });
  const served = await serve(machine);
  await machine.signalbox("call", "project.open", JSON.stringify({ path: shop.path }));
  return served;
}

const openShop = (page: Page) => page.label("Recent projects").text("shop").click();
const others = (page: Page) => page.label("Drafts from other windows");

test("each window's keys and drafts are kept, through a restart too, and its layout stays", async ({
  browse,
  machine,
}) => {
  const { link, child } = await serveShop(machine);
  const [left, right] = await Promise.all([browse(link), browse(link)]);
  for (const page of [left, right]) await page.label("Recent projects").appears();
  for (const page of [left, right]) await openShop(page);

  for (const [page, command, key] of [
    [left, "Open settings", "u"],
    [right, "New task", "y"],
  ] as const) {
    await goTo(page, "Settings");
    await page.role("tab", "Keyboard").click();
    await page.role("button", new RegExp(`^Change the keys of ${command}`)).click();
    await page.press(control(key));
    await page.role("button", `Restore the keys of ${command}`).appears();
    await page.role("dialog").role("button", "Close").click();
  }
  await shows(left.role("button", /^New task/), /Ctrl\s*Y/);

  await left.label("Task").fill("From the left");
  await shows(others(right), "From the left");
  await right.role("button", "Show or hide the inbox").click();
  await right.label("Task").fill("From the right");
  await shows(others(left), "From the right");
  await picture(left, "draft-from-another-window");
  expect(await typedIn(left.label("Task"))).toBe("From the left");
  expect(await inbox(left).all()).toHaveLength(1);

  await left.driver.navigate().refresh();
  expect(await typedIn(left.label("Task"))).toBe("From the left");

  for (const page of [left, right]) await page.driver.get("about:blank");
  await stop(child);
  const next = await browse((await serve(machine)).link);
  expect(await typedIn(next.label("Task"))).toBe("From the right");
  await others(next).role("button", "Use here").click();
  expect(await typedIn(next.label("Task"))).toBe("From the left\n\nFrom the right");
  await others(next).disappears();
  await next.press(control("u"));
  await next.role("tab", "Keyboard").click();
  await shows(next.role("button", /^Change the keys of New task/), /Ctrl\s*Y/);
});

test("a window keeps its draft when a newer one replaces its copy", async ({
  browse,
  machine,
  model,
}) => {
  const { link } = await serveShop(machine);
  await model.script([says("Done.")]);
  const first = await browse(link);
  await openShop(first);
  await startTask(first, "Tidy the cart");
  await receipts(first, 1);
  await composer(first).type("Mine");

  const second = await browse(link);
  await expect.poll(() => typedIn(composer(second))).toBe("Mine");
  await composer(second).fill("Theirs");
  await shows(others(first), "Theirs");

  expect(await typedIn(composer(first))).toBe("Mine");
  const stored = async () => JSON.stringify(await machine.signalbox("call", "view.load", "{}"));
  await expect.poll(stored).toContain("Mine");
});

test("an answer from an offline phone that comes too late gives a notice, and its text stays", async ({
  browse,
  machine,
  model,
}) => {
  const { url, link, token } = await serveShop(machine);
  const tunnel = await Tunnel.to(url);
  await model.script([
    calls("ask_user", { question: "Round up?", choices: ["Yes", "No"] }),
    calls("ask_user", { question: "To what?", choices: ["Cents"] }),
    says("Done."),
  ]);
  const desk = await browse(link);
  await openShop(desk);
  await startTask(desk, "Fix the total");
  const phone = await browse(`${tunnel.url}/#token=${token}`, { phone: true });
  await goTo(phone, "Fix the total");
  const notice = phone.text("Your answer was not used.");

  await shows(phone.label("The agent asks"), "Round up?");
  tunnel.cut();
  await shows(phone, "Connection lost");
  await phone.role("button", "No").click();
  await desk.role("button", "Yes").click();
  await shows(desk.label("The agent asks"), "To what?");
  tunnel.reconnect();
  await notice.appears();
  await picture(phone, "phone-late-answer");
  await phone.role("button", "Dismiss").click();

  await shows(phone.label("The agent asks"), "To what?");
  await composer(phone).type("Dollars");
  tunnel.cut();
  await shows(phone, "Connection lost");
  await phone.role("button", "Send").click();
  await desk.role("button", "Cents").click();
  await receipts(desk, 1);
  tunnel.reconnect();
  await notice.appears();
  expect(await typedIn(composer(phone))).toBe("Dollars");
  expect(await lastRequest(model)).toMatch(/answered: Yes.*answered: Cents/);
});
