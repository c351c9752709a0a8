import { expect, says, type Window } from "../harness";
import type { Folder } from "../harness/folder";
import type { Machine } from "../harness/machine";
import type { ScriptedModel } from "../harness/model";
import { goTo } from "../steps";
import { dial } from "./client";
import { upTo } from "./inputs";

const PARAGRAPH = `${"The total now **honours** each line's `quantity`. ".repeat(6)}\n\n`;

/** Starts chats that each stream 50 words a second for minutes, and shows the last. */
export async function streamingChats(
  { app, machine, model }: { app: Window; machine: Machine; model: ScriptedModel },
  project: Folder,
  count: number,
) {
  const call = await dial(machine, project);
  for (const text of upTo(count).map((n) => `Stream ${n}`)) {
    await model.script([{ ...says(PARAGRAPH.repeat(200)), pace: 20 }], text);
    await call("task.start", { text });
  }
  await goTo(app, `Stream ${count - 1}`);
  await expect.poll(() => app.role("log").content()).toContain("honours");
}

/** The time from each key in the composer until it is painted. */
export async function typing(app: Window) {
  await app.label("Message").click();
  return app.driver.executeScript<number[]>(
    `return (async () => {
       const times = [];
       for (const letter of "typing while everything else goes on".repeat(3)) {
         const began = performance.now();
         document.execCommand("insertText", false, letter);
         await new Promise(requestAnimationFrame);
         await new Promise(setTimeout);
         times.push(performance.now() - began);
       }
       return times;
     })();`,
  );
}
