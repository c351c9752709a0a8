// Files that are not plain code, and finding one's way to a place in a file.
import { Origin } from "selenium-webdriver";
import { expect, Key, says, test } from "./harness";
import { nameIn, selectedText } from "./names";
import {
  control,
  fromPalette,
  openFile,
  pictures,
  reviewChanges,
  shows,
  transcript,
} from "./steps";
import { finishedTask, nextTurn, writes } from "./tasks";

const notebook = (source: string, count: number) =>
  JSON.stringify(
    {
      cells: [
        { cell_type: "markdown", source: ["# Prices"] },
        {
          cell_type: "code",
          execution_count: count,
          source: [source],
          outputs: [{ text: ["42\n"] }],
        },
      ],
    },
    null,
    1,
  );

const PDF = `%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 300 200] /Contents 4 0 R
/Resources <</Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>>>>>>>> endobj
4 0 obj <</Length 45>> stream
BT /F 24 Tf 40 120 Td (Your invoice) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
`;
const DRAWING = `<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200"><rect width="300" height="200" fill="teal"/></svg>`;

test("tables, notebooks, PDF and Markdown are shown as they are read, and an image's area takes a comment", async ({
  app,
  machine,
  model,
}) => {
  const shop = machine.repository("shop", {
    "prices.csv": 'name,price\n"Tea, green",3\n',
    "prices.ipynb": notebook("print(41 + 1)", 1),
    "broken.ipynb": '{"cells": [half',
    "invoice.pdf": PDF,
    "logo.svg": DRAWING,
    "docs/guide.md": "# Guide\n",
    "notes.md":
      "A note[^1], and [the docs](docs).\n\n> [!WARNING]\n> Take care.\n\n[^1]: At the foot.\n",
  });
  const changes = {
    "prices.csv": 'name,price\n"Tea, green",4\n',
    "prices.ipynb": notebook("print(6 * 7)", 9),
  };
  await finishedTask({ app, model }, shop, writes(changes));
  await reviewChanges(app);
  const [table, cells] = [app.role("article", "prices.csv"), app.role("article", "prices.ipynb")];
  await shows(cells, /print\(41 \+ 1\).*print\(6 \* 7\)/s);
  expect(await cells.content()).not.toMatch("execution_count");
  await table.role("button", "Show as it is read").click();
  await shows(table, "Tea, green │ 4");
  await pictures(app, "readable");
  await cells.role("button", "Comment on the whole file").click();
  await app.label("Comment").fill("Half a thought");
  await table.role("button", "Comment on the whole file").click();
  await expect
    .poll(async () => (await app.label("Comment").appears()).getAttribute("value"))
    .toBe("");
  await app.label("Comment").fill(`Sort it${Key.ENTER}`);
  await shows(app.role("group", "Comment 1"), /prices\.csv.*Sort it/s);

  await openFile(app, "prices.csv");
  await app.role("cell", "Tea, green").appears();
  await openFile(app, "prices.ipynb");
  await app.role("heading", "Prices").appears();
  await openFile(app, "broken.ipynb");
  await shows(app.role("region", "broken.ipynb"), /This is not a notebook.*half/s);
  await pictures(app, "unreadable");
  await openFile(app, "invoice.pdf");
  const words = () =>
    app.driver.executeScript("return document.querySelector('canvas[aria-label]')?.textContent");
  await expect.poll(words).toBe("Your invoice");
  await pictures(app, "pdf");

  await openFile(app, "logo.svg");
  const picture = await app.role("img", "logo.svg").appears();
  await app.settled();
  await app.driver
    .actions()
    .move({ origin: picture })
    .press()
    .move({ origin: Origin.POINTER, x: 60, y: 40 })
    .release()
    .perform();
  await app.label("Comment").fill(`Too dark${Key.ENTER}`);
  await shows(app.role("region", "logo.svg"), /Area 2 of logo\.svg.*Too dark/s);
  await pictures(app, "area");

  await openFile(app, "notes.md");
  await shows(
    app.role("region", "notes.md"),
    /A note\[1\].*Warning\s+Take care.*\[1\]\s+At the foot/s,
  );
  await pictures(app, "alerts");
  await app.role("link", "the docs").click();
  await app.role("tree").title("docs/guide.md").appears();

  await app.role("tab", "Chat").click();
  await model.script([says("![The logo](logo.svg) and [the guide](docs/guide.md)")]);
  await nextTurn(app, "Show me", 2);
  await transcript(app).role("img", "The logo").appears();
  await transcript(app).role("link", "the guide").click();
  await app.role("heading", "Guide").appears();
});

test("a place in a file is found however it is named, and stays found as lines are added", async ({
  app,
  machine,
  model,
}) => {
  const code = Array.from({ length: 60 }, (_, nth) => `const line${nth + 1} = ${nth + 1};\n`).join(
    "",
  );
  const shop = machine.repository("shop", { "src/a.ts": code });
  const task = await finishedTask(
    { app, model },
    shop,
    writes({ "src/a.ts": code.replace("= 50", "= 500") }),
  );
  const viewer = app.role("region", "src/a.ts");
  await reviewChanges(app);
  await app.role("article", "src/a.ts").css("[data-line]").appears();
  await app.role("button", "Open file").click();
  await shows(viewer.css(".cm-activeLineGutter.cm-line-added"), "50");

  await fromPalette(app, `${task.path}/src/a.ts:40:7`);
  await shows(viewer.css(".cm-activeLineGutter"), "40");
  await app.press(Key.chord(Key.SHIFT, Key.END));
  await shows(selectedText(app), /^line40 = 40;$/);
  await app.press(Key.HOME, "const x", Key.ENTER);
  await shows(viewer.role("status"), /read-only/i);

  await nameIn(app, "line42", "line42").click();
  await app.press(Key.chord(Key.ALT, "c"));
  await app.label("Comment").fill("Why?");
  task.write({ "src/a.ts": `// One.\n// Two.\n${code}` });
  await shows(viewer, /line42 = 42;\s+Line 44/);
  await app.label("Comment").type(Key.ENTER);
  await shows(viewer, /line42 = 42;\s+Draft\s+Line 44/);

  await app.press(control(Key.SHIFT, "f"), "line20");
  const hit = app.role("treeitem", /const line20/);
  await hit.appears();
  task.write({ "src/a.ts": `// One.\n// Two.\n// Three.\n${code}` });
  await shows(viewer, /Line 45/);
  await hit.click();
  await shows(selectedText(app), /^line20$/);
});
