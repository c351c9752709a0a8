// A small project and a morning's work on it, for the screenshots.
import { calls, says } from "./harness";

const CART = `import { discountFor } from "./discounts.ts";

export interface Item {
  sku: string;
  /** In cents. */
  price: number;
  quantity: number;
}

export function add(cart: Item[], item: Item): Item[] {
  const others = cart.filter(({ sku }) => sku !== item.sku);
  const before = cart.find(({ sku }) => sku === item.sku)?.quantity ?? 0;
  return [...others, { ...item, quantity: before + item.quantity }];
}

export function total(cart: Item[], code?: string): number {
  const sum = cart.reduce((sum, item) => sum + item.price, 0);
  return sum - discountFor(code, sum);
}
`;

const TEST = `import assert from "node:assert";
import { test } from "node:test";
import { total } from "./cart.ts";

const mug = { sku: "mug", price: 1200, quantity: 3 };

test("the total counts every unit", () => {
  assert.equal(total([mug]), 3600);
});

test("a discount applies to the whole quantity", () => {
  assert.equal(total([mug], "SPRING10"), 3240);
});
`;

export const FILES = {
  ".gitignore": "node_modules\n",
  "CHANGELOG.md": "# Changes\n\n## Next\n\n- Discount codes.\n",
  "README.md": "# Shop\n\nA cart, discounts and payments.\n",
  "package.json": '{\n  "name": "shop",\n  "type": "module"\n}\n',
  "src/cart.ts": CART,
  "src/discounts.ts": `export const discountFor = (code: string | undefined, sum: number) =>
  code === "SPRING10" ? Math.round(sum / 10) : 0;
`,
  "src/payments.ts": "export const ATTEMPTS = 1;\n",
};

const write = (path: string, content: string) => calls("write", { path, content });
const edit = (path: string, old_text: string, new_text: string) =>
  calls("edit", { path, old_text, new_text });

export const LANDED = {
  prompt: "Describe discount codes in the README",
  steps: [edit("README.md", "payments.", "payments. `SPRING10` takes 10% off."), says("Done.")],
};

export const READY = {
  prompt: "Format prices for the shopper's locale",
  steps: [
    write(
      "src/prices.ts",
      `export function formatPrice(cents: number, locale: string, currency: string): string {
  const format = new Intl.NumberFormat(locale, { style: "currency", currency });
  return format.format(cents / 100);
}
`,
    ),
    says("Added `formatPrice`."),
  ],
};

export const ASKING = {
  prompt: "Retry failed payments",
  steps: [
    calls("read", { path: "src/payments.ts" }),
    calls("ask_user", {
      question: "Should a declined card be tried again, or only a timeout?",
      choices: ["Only timeouts", "Both"],
    }),
  ],
};

export const WORKING = {
  prompt: "Add dark mode to the checkout",
  steps: [{ says: "I'll start with the colour tokens.", held: "working" }],
};

export const SHOWN = {
  prompt: "Make the cart total honour quantity",
  steps: [
    calls("shell", { command: "git grep -n 'total(' -- src" }),
    calls("read", { path: "src/cart.ts" }),
    {
      ...edit("src/cart.ts", "sum + item.price,", "sum + item.price * item.quantity,"),
      says: "`total()` adds each price once, whatever the quantity.",
    },
    write("src/cart.test.ts", TEST),
    edit("CHANGELOG.md", "codes.\n", "codes.\n- The cart total counts every unit.\n"),
    {
      says: "Three mugs at $12 now cost **$36**. Two new tests cover it, with and without a discount.",
      usage: { input: 8400, output: 620, cached: 6100 },
    },
  ],
};
