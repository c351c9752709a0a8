import { calls, expect, Key, says, test } from "./harness";
import { shows, startTask } from "./steps";

const PRICE = `
[providers.local.models.scripted]
context_window = 200000
price = { input = 10, output = 50, cache_read = 1 }
`;

test("a cap stops a chat, and is raised from the error", async ({ app, machine, model }) => {
  machine.data.write({ "config.toml": `${model.config}${PRICE}\n[caps]\nchat = 0.4\nday = 0.5\n` });
  await model.script([
    { ...calls("read", { path: "cart.js" }), usage: { input: 45_000, output: 1000 } },
    { ...says("The total is right."), usage: { input: 4000, output: 1000, cached: 45_000 } },
  ]);
  await app.start({
    path: machine.repository("shop", { "cart.js": "\n" }).path,
    size: [1000, 700],
  });
  await startTask(app, "Check the total");

  const log = app.role("log");
  await shows(log.role("alert"), "This chat has cost $0.50, and its cap is $0.40.");
  await log.role("button", "Raise the cap").click();
  await app.label("New cap for this chat").fill("0.45");
  await shows(app.role("dialog"), "Give more than the $0.50 already spent.");
  await app.label("New cap for this chat").fill(`2${Key.ENTER}`);
  await app.label("New cap for each day").appears();
  await app.screenshot("usage-raise");
  expect(await model.requests()).toHaveLength(1);
  await app.role("button", "Raise and go on").click();
  await shows(log, /The total is right.*50K tokens · \$0.14/s);

  await app.role("button", "Usage: 25% · $0.64").click();
  const meter = app.role("dialog", "Usage");
  await shows(meter, /50K of 200K.*\$0.64 of \$2.00.*Cache hits\s+48%.*\$0.64 of \$1.00/s);
  await app.screenshot("usage-meter");
  await meter.label("Cap for this chat").fill("");
  await meter.role("button", "Save").click();
  await shows(meter, "$0.64 of $0.40");
});

test("usage shows by day, model and project, with unknown prices", async ({
  app,
  machine,
  model,
}) => {
  machine.data.write({ "config.toml": model.config + PRICE });
  const shop = machine.repository("shop", { "cart.js": "\n" });
  const blog = machine.repository("blog", { "post.md": "\n" });
  await model.script([
    { ...says("Done."), usage: { input: 100_000, output: 4000, cached: 50_000 } },
    { ...says("Done too."), usage: { input: 30_000, output: 2000 } },
  ]);
  await app.start({ path: blog.path, theme: "dark" });
  await app.label("Task").appears();
  await machine.signalbox("-C", shop.path, "run", "Tidy the cart");
  await app.role("button", /^Model: /).click();
  await app.role("combobox", "Search models").type("qwen3", Key.ENTER);
  await startTask(app, "Proofread the post");

  await shows(app.role("log"), "32K tokens · cost unknown");
  await app.role("button", "Usage: 32K tokens · cost unknown").click();
  await shows(app.role("dialog", "Usage"), "caps do not count what it costs");
  await app.screenshot("usage-unknown-dark");
  await app.role("button", "All usage").click();

  const page = app.role("dialog", "Settings");
  await shows(page, /Today\s+≥ \$1.25/);
  await shows(page.role("table"), /local\/scripted\s+154K\s+33%\s+\$1.25\s+local\/qwen3.*Unknown/s);
  await page.role("radio", "Project").click();
  await page.role("radio", "7 days").click();
  await shows(page.role("table"), /shop.*\$1.25.*blog.*Unknown/s);
  await expect.poll(async () => (await page.role("figure").role("img").all()).length).toBe(7);
  await page.role("img", /≥ \$1.25 · 186K tokens/).appears();

  await page.label("Cap for each day").fill(`lots${Key.ENTER}`);
  await shows(page, "Give US dollars");
  await page.label("Cap for each day").fill(`12,50${Key.ENTER}`);
  await page.role("button", "Saved").appears();
  expect(machine.data.read("config.toml")).toContain("[caps]\nday = 12.5");
  await app.screenshot("usage-page-dark");
});
