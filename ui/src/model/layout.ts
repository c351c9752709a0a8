// Which tabs and regions are open, and where. Each workspace has its own.
import { useEffect, useEffectEvent } from "react";
import * as z from "zod/mini";
import { create } from "zustand";
import type { WorkspaceId } from "../host/generated";
import { remembered } from "./remembered";

/** Where a pane starts. */
export type Region = "centre" | "side" | "bottom";
export type Foldable = "inbox" | "side" | "bottom";

/** One tab strip. `second` is the right half of a split centre. */
const group = z.enum(["centre", "second", "side", "bottom"]);
export type Group = z.infer<typeof group>;

const openDocument = z.object({ kind: z.string(), argument: z.string() });
export type OpenDocument = z.infer<typeof openDocument>;

export const documents = remembered("documents", z.array(openDocument), []);

/** The tabs that were shown, latest first. So a group shows the first that is in it. */
export const visits = remembered("visits", z.array(z.object({ tab: z.string(), group })), []);
type Visits = ReturnType<typeof visits.get>;

/** Tabs in the order that the person dragged them into. Any others follow. */
export const tabOrder = remembered("tab.order", z.array(z.string()), []);

/** Whether each region is open. The inbox's is one for all workspaces, and takes no scope. */
export const unfolded = {
  inbox: remembered("open.rail", z.boolean(), true),
  side: remembered("open.side", z.boolean(), true),
  bottom: remembered("open.bottom", z.boolean(), false),
};

export const tabOf = ({ kind, argument }: OpenDocument): string => `${kind}:${argument}`;

export const inCentre = (group: Group) => group === "centre" || group === "second";

export const groupOf = (all: Visits, tab: string) => all.find((each) => each.tab === tab)?.group;

export const activeIn = (all: Visits, group: Group) =>
  all.find((each) => each.group === group)?.tab;

/** Whether a pane is at the front of its strip, wherever the person has moved it. */
export function useShown(workspace: WorkspaceId, tab: string): boolean {
  const all = visits.useValue(workspace);
  const group = groupOf(all, tab);
  return group !== undefined && activeIn(all, group) === tab;
}

/** The document that the person last used, if it is still shown. */
export function currentDocument(workspace: WorkspaceId): OpenDocument | undefined {
  const [all, open] = [visits.get(workspace), documents.get(workspace)];
  return all
    .filter(({ tab, group }) => activeIn(all, group) === tab)
    .flatMap(({ tab }) => open.filter((each) => tabOf(each) === tab))[0];
}

export function toggleRegion(region: Foldable, workspace?: WorkspaceId): void {
  unfolded[region].set(!unfolded[region].get(workspace), workspace);
}

/** Puts a tab at the front of a group, and leaves the focus where it is. */
export function visit(workspace: WorkspaceId, tab: string, group: Group): void {
  const others = visits.get(workspace).filter((each) => each.tab !== tab);
  visits.set([{ tab, group }, ...others], workspace);
  if (group === "side" || group === "bottom") unfolded[group].set(true, workspace);
}

const useFocusWanted = create<string | null>(() => null);

export function moveTab(workspace: WorkspaceId, tab: string, group: Group): void {
  visit(workspace, tab, group);
  useFocusWanted.setState(tab, true);
}

/** Calls `focus` when the tab is asked for, or as soon after as it is mounted. */
export function useFocusOnShow(tab: string, focus: () => void): void {
  const wanted = useFocusWanted((wanted) => wanted === tab);
  const take = useEffectEvent(focus);
  useEffect(() => {
    if (!wanted) return;
    useFocusWanted.setState(null, true);
    take();
  }, [wanted]);
}

/** Brings a pane to the front. `region` is where the pane is unless the person has moved it. */
export function showPane(workspace: WorkspaceId, region: Region, pane: string): void {
  moveTab(workspace, pane, groupOf(visits.get(workspace), pane) ?? region);
}

/** The half of the centre last used; but beside the chat, rather than over it. */
function groupForDocument(all: Visits): Group {
  const halves = all.filter(({ tab, group }) => inCentre(group) && activeIn(all, group) === tab);
  return (halves.find(({ tab }) => tab !== "chat") ?? halves[0])?.group ?? "centre";
}

export function showDocument(workspace: WorkspaceId, document: OpenDocument): void {
  const [all, open, tab] = [visits.get(workspace), documents.get(workspace), tabOf(document)];
  if (!open.some((each) => tabOf(each) === tab)) documents.set([...open, document], workspace);
  moveTab(workspace, tab, groupOf(all, tab) ?? groupForDocument(all));
}

/** Shows a document in the tab of another, wherever that is. */
export function replaceDocument(
  workspace: WorkspaceId,
  old: OpenDocument,
  next: OpenDocument,
): void {
  const [from, to] = [tabOf(old), tabOf(next)];
  const renamed = (tab: string) => (tab === from ? to : tab);
  documents.set(
    documents.get(workspace).map((each) => (tabOf(each) === from ? next : each)),
    workspace,
  );
  visits.set(
    visits.get(workspace).map((each) => ({ ...each, tab: renamed(each.tab) })),
    workspace,
  );
  tabOrder.set(tabOrder.get(workspace).map(renamed), workspace);
  showDocument(workspace, next);
}

const lastClosed = new Map<WorkspaceId, OpenDocument[]>();
const MAX_CLOSED = 20;

export function closeDocument(workspace: WorkspaceId, tab: string): void {
  const [all, open] = [visits.get(workspace), documents.get(workspace)];
  const closed = open.find((each) => tabOf(each) === tab);
  if (!closed) return;
  lastClosed.set(workspace, [...(lastClosed.get(workspace) ?? []), closed].slice(-MAX_CLOSED));
  const rest = all.filter((each) => each.tab !== tab);
  documents.set(
    open.filter((each) => each !== closed),
    workspace,
  );
  tabOrder.set(
    tabOrder.get(workspace).filter((each) => each !== tab),
    workspace,
  );
  visits.set(rest, workspace);
  useFocusWanted.setState(rest.find(({ group }) => inCentre(group))?.tab ?? null, true);
}

export function reopenDocument(workspace: WorkspaceId): void {
  const closed = lastClosed.get(workspace)?.pop();
  if (closed) showDocument(workspace, closed);
}

/** Every pane goes back to where it started. Documents stay open. */
export function resetLayout(workspace: WorkspaceId): void {
  visits.set([], workspace);
  tabOrder.set([], workspace);
  unfolded.inbox.set(true);
  unfolded.side.set(true, workspace);
  unfolded.bottom.set(false, workspace);
}
