// Gathers every folder's contribution, so that adding a pane edits no shared file.
import type { Contribution } from "./parts";

const found = import.meta.glob<Contribution>("../*/contribution.ts", {
  eager: true,
  import: "default",
});

const inOrder = <T extends { order: number }>(list: T[]) => list.sort((a, b) => a.order - b.order);

function gather(all: Contribution[]): Required<Contribution> {
  return {
    panes: inOrder(all.flatMap((each) => each.panes ?? [])),
    documents: all.flatMap((each) => each.documents ?? []),
    settings: inOrder(all.flatMap((each) => each.settings ?? [])),
    commands: all.flatMap((each) => each.commands ?? []),
    paletteSources: inOrder(all.flatMap((each) => each.paletteSources ?? [])),
    topBar: inOrder(all.flatMap((each) => each.topBar ?? [])),
    home: inOrder(all.flatMap((each) => each.home ?? [])),
    overlays: inOrder(all.flatMap((each) => each.overlays ?? [])),
  };
}

export const contributions = gather(Object.values(found));
