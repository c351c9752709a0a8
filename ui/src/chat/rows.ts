import type { Item, Node, Receipt, ReplyPart } from "../protocol/generated";

export type ToolResult = Extract<Item, { kind: "result" }>;
export type CallStep = Extract<ReplyPart, { kind: "call" }> & { key: string; result?: ToolResult };
export type Step = CallStep | { kind: "thinking"; key: string; text: string };

export type Row = { key: string } & (
  | { kind: "user"; text: string }
  | { kind: "prose"; blocks: Node[] }
  | { kind: "steps"; steps: Step[] }
  | { kind: "receipt"; receipt: Receipt }
);

/** Gathers the calls and thoughts between two pieces of prose into one row, each with its result. */
export function rowsOf(items: Item[]): Row[] {
  const rows: Row[] = [];
  // Some servers use the same ids in every reply, so the latest call with an id has it.
  const calls = new Map<string, CallStep>();

  function addStep(step: Step): void {
    const last = rows.at(-1);
    if (last?.kind === "steps") last.steps.push(step);
    else rows.push({ kind: "steps", key: step.key, steps: [step] });
  }

  function addPart(part: ReplyPart, key: string): void {
    if (part.kind === "call") {
      const step = { ...part, key };
      calls.set(part.id, step);
      addStep(step);
    } else if (part.text.trim() !== "") {
      if (part.kind === "thinking") addStep({ ...part, key });
      else rows.push({ kind: "prose", key, blocks: part.blocks });
    }
  }

  for (const item of items) {
    const key = String(item.seq);
    switch (item.kind) {
      case "user":
      case "receipt":
        rows.push({ ...item, key });
        break;
      case "reply":
        for (const [index, part] of item.parts.entries()) addPart(part, `${key}.${index}`);
        break;
      case "result": {
        const step = calls.get(item.call);
        if (step) step.result = item;
        break;
      }
    }
  }
  return rows;
}
