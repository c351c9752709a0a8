import type { Draft, Event, Item, Queued } from "../../../host/generated";

export interface Log {
  items: Item[];
  draft: Draft;
  queued: Queued[];
}

const NO_DRAFT: Draft = { blocks: [], activity: null };

/** What did not change keeps its identity, so that it is not drawn again. */
export function applyToLog(
  log: Log,
  event: Extract<Event, { kind: "item" | "draft" | "queued" }>,
): Log {
  if (event.kind === "queued") return { ...log, queued: event.queued };
  if (event.kind === "draft") {
    const blocks = [...log.draft.blocks.slice(0, event.keep), ...event.blocks];
    return { ...log, draft: { blocks, activity: event.activity } };
  }
  const { item } = event;
  const before = log.items.findLastIndex((each) => each.seq < item.seq) + 1;
  const after = log.items[before]?.seq === item.seq ? before + 1 : before;
  return {
    ...log,
    items: [...log.items.slice(0, before), item, ...log.items.slice(after)],
    draft: item.kind === "reply" || item.kind === "receipt" ? NO_DRAFT : log.draft,
  };
}
