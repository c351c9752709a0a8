// Following code from a diff, the viewer and an answer.
import { fileURLToPath } from "node:url";
import { expect, Key, says, test } from "./harness";
import { nameIn, peek, selectedText } from "./names";
import { fromPalette, pictures, reviewChanges, shows, transcript } from "./steps";
import { finishedTask, nextTurn, TASK, writes } from "./tasks";

const CART = `export class Cart {
  /** In whole cents. */
  total(): number {
    return 1;
  }
}
`;
const PAGE = `import { Cart } from "./cart";

export function show(cart: Cart) {
  return String(cart.total());
}
`;
const FILES = {
  "cart.ts": CART,
  "page.ts": PAGE,
  "order.ts": "export class Order {\n  total() {}\n}\n",
  "mail.ts": PAGE.replace("show", "mail"),
  "tax.rs": "pub fn rate() -> u8 {\n    7\n}\n",
  "main.rs": "mod tax;\nfn main() {}\n",
};
const NO_SERVERS = "\n[language_servers]\nrust = []\ntypescript = []\n";

test("a name leads to its definition and back, and a line to its turn, with no language server", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", FILES);
  machine.data.write({ "config.toml": machine.data.read("config.toml") + NO_SERVERS });
  const changes = {
    "cart.ts": CART.replace("total()", "total(tax: number)"),
    "main.rs": "mod tax;\nfn main() {\n    tax::rate();\n}\n",
    "page.ts": PAGE.replace("total()", "total(2)"),
  };
  await finishedTask({ app, model }, shop, writes(changes));
  await reviewChanges(app);
  // Its lines move until the flags are there.
  await shows(app, /1 flag.*Signature changed.*Callers.*tax::rate.*total\(2\)/s);

  await nameIn(app, "tax::rate", "rate").follow();
  await app.role("region", "tax.rs").appears();
  await shows(selectedText(app), /^rate$/);
  await shows(app, "Matched by name");
  await app.press(Key.chord(Key.ALT, Key.ARROW_LEFT));
  await app.role("button", "Go forward").click();
  await app.role("button", "Go back").click();

  await nameIn(app, "cart.total(2)", "total").rest();
  await shows(app.role("tooltip"), /In whole cents.*total\(tax: number\)/s);
  await pictures(app, "hover");
  await nameIn(app, "cart.total())", "total").follow();
  await shows(peek(app), /Definition of total.*earlier version.*cart\.ts:3.*total\(\): number/s);
  await app.press(Key.ESCAPE);
  await peek(app).disappears();

  await app.role("button", "Callers of total").click();
  await shows(peek(app), /mail\.ts:4\s+mail\s+Not changed.*page\.ts:4\s+show\s+Changed/s);
  await pictures(app, "callers");
  await app.press(Key.ENTER);
  await app.role("region", "mail.ts").appears();
  await nameIn(app, "mail(cart", "cart", ".cm-line").click();
  await app.press(Key.chord(Key.SHIFT, Key.F12));
  await shows(peek(app), /References to cart.*mail\.ts:4/s);
  expect(await peek(app).content()).not.toMatch("by name");
  await app.press(Key.ESCAPE);
  await nameIn(app, "mail(cart", "mail", ".cm-line").choose("Why is this line here");
  await shows(peek(app), /Line 3.*No turn/s);
  await app.press(Key.ESCAPE);

  await app.role("tab", /^Review/).click();
  await nameIn(app, "cart.total(2)", "cart").choose("Why is this line here");
  await shows(peek(app), new RegExp(`Not committed yet.*${TASK}`, "s"));
  await pictures(app, "origin");
  await peek(app).role("button", "Show it in the chat").click();

  await model.script([says("See `Order`, `total`, and page.ts:4:10.")]);
  await nextTurn(app, "Where?", 2);
  await nameIn(app, "Order", "Order").follow();
  await app.role("region", "order.ts").appears();
  await app.role("button", "Go back").click();
  await nameIn(app, "total", "total", "p code").follow();
  await shows(peek(app), /Definition of total\s+2/);
  await app.press(Key.ENTER);
  await peek(app).disappears();
  await app.role("button", "Go back").click();
  await transcript(app).role("link", "page.ts:4:10").click();
  await app.role("region", "page.ts").css(".cm-line-added").appears();
  await app.press(Key.F12);
  await shows(peek(app), /Definition of String.*No definition/s);
});

test("the project's own language server is exact, and its errors show on changed lines", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", { ...FILES, "tsconfig.json": "{}" });
  const tsc = fileURLToPath(new URL("../node_modules/typescript/bin/tsc", import.meta.url));
  const server = `\n[language_servers]\ntypescript = ${JSON.stringify([tsc, "--lsp", "--stdio"])}\n`;
  machine.data.write({ "config.toml": machine.data.read("config.toml") + server });
  const page = `${PAGE}import { Order } from "./order";\nconst all = [new Order()];\nall.map((cart) => cart.total(2));\n`;
  await finishedTask({ app, model }, shop, writes({ "page.ts": page }));
  await reviewChanges(app);

  await fromPalette(app, ">Check the change with language servers");
  await shows(app.role("article", "page.ts"), "Expected 0 arguments");
  await pictures(app, "diagnostics");
  await nameIn(app, "cart.total(2)", "total").choose("Peek at the definition");
  await shows(peek(app), /order\.ts:2/);
  await expect.poll(() => peek(app).content()).not.toMatch(/by name|cart\.ts/);
  await app.press(Key.ENTER);
  await app.role("region", "order.ts").appears();
});
