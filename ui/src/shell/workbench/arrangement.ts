// Which tabs each strip has, and the moves between strips.
import type { Pane } from "../../extension/slots";
import type { WorkspaceId } from "../../host/generated";
import {
  activeIn,
  closeDocument,
  documents,
  type Group,
  groupOf,
  inCentre,
  moveTab,
  tabOf,
  tabOrder,
  unfolded,
  visits,
} from "../../model/layout";

const ROOM_FOR_FOUR_COLUMNS = 1200;

export type Arrangement = Record<Group, { tabs: string[]; active: string | undefined }>;

export function arrangementOf(workspace: WorkspaceId, panes: Pane[]): Arrangement {
  const [all, order] = [visits.get(workspace), tabOrder.get(workspace)];
  const rank = ({ id }: { id: string }) => (order.includes(id) ? order.indexOf(id) : order.length);
  const open = documents.get(workspace).map((each) => ({ id: tabOf(each), region: "centre" }));
  const sorted = [...panes, ...open].sort((a, b) => rank(a) - rank(b));
  function strip(group: Group) {
    const tabs = sorted
      .filter(({ id, region }) => (groupOf(all, id) ?? region) === group)
      .map(({ id }) => id);
    return { tabs, active: tabs.find((tab) => tab === activeIn(all, group)) ?? tabs[0] };
  }
  return {
    centre: strip("centre"),
    second: strip("second"),
    side: strip("side"),
    bottom: strip("bottom"),
  };
}

export function useArrangement(workspace: WorkspaceId, panes: Pane[]): Arrangement {
  visits.useValue(workspace);
  tabOrder.useValue(workspace);
  documents.useValue(workspace);
  return arrangementOf(workspace, panes);
}

/** The half of the centre that the person last used. */
function halfInUse(workspace: WorkspaceId, { centre }: Arrangement): Group {
  if (centre.tabs.length === 0) return "second";
  return visits.get(workspace).find(({ group }) => inCentre(group))?.group ?? "centre";
}

/** Puts a tab in a group: before another, or else last. */
export function place(workspace: WorkspaceId, panes: Pane[], to: Placing): void {
  const strips = Object.values(arrangementOf(workspace, panes));
  const order = strips.flatMap(({ tabs }) => tabs).filter((tab) => tab !== to.tab);
  order.splice(to.before ? order.indexOf(to.before) : order.length, 0, to.tab);
  tabOrder.set(order, workspace);
  moveTab(workspace, to.tab, to.group);
}

export interface Placing {
  tab: string;
  group: Group;
  before?: string;
}

/** Splits the centre, or joins it again. */
export function toggleSplit(workspace: WorkspaceId, panes: Pane[]): void {
  const now = arrangementOf(workspace, panes);
  const { active, tabs } = now[halfInUse(workspace, now)];
  if (now.second.tabs.length > 0) {
    for (const tab of [...now.second.tabs, active ?? []].flat()) moveTab(workspace, tab, "centre");
  }
  if (now.centre.tabs.length > 0 && now.second.tabs.length > 0) return;
  // The first tab is the chat, which stays at the left with the next one beside it.
  const moving = active === tabs[0] ? tabs[1] : active;
  if (moving) moveTab(workspace, moving, "second");
  if (window.innerWidth < ROOM_FOR_FOUR_COLUMNS) unfolded.side.set(false, workspace);
}

export function moveAcross(workspace: WorkspaceId, panes: Pane[]): void {
  const now = arrangementOf(workspace, panes);
  const from = halfInUse(workspace, now);
  const { active } = now[from];
  if (active) moveTab(workspace, active, from === "centre" ? "second" : "centre");
}

/** Goes through the tabs of both halves. */
export function stepTab(workspace: WorkspaceId, panes: Pane[], by: 1 | -1): void {
  const now = arrangementOf(workspace, panes);
  const tabs = [...now.centre.tabs, ...now.second.tabs];
  const here = tabs.indexOf(now[halfInUse(workspace, now)].active ?? "");
  const next = tabs.at((here + by) % tabs.length);
  if (next) moveTab(workspace, next, now.second.tabs.includes(next) ? "second" : "centre");
}

export function closeDocuments(workspace: WorkspaceId, except?: string): void {
  for (const tab of documents.get(workspace).map(tabOf)) {
    if (tab !== except) closeDocument(workspace, tab);
  }
}
