// Which tabs and regions are open.
import * as z from "zod/mini";
import type { WorkspaceId } from "../protocol/generated";
import { remembered } from "./remembered";

export type Region = "centre" | "side" | "bottom";
export type Foldable = "rail" | "side" | "bottom";

const openDocument = z.object({ kind: z.string(), argument: z.string() });
export type OpenDocument = z.infer<typeof openDocument>;

export const documents = remembered("documents", z.array(openDocument), []);

export const activeTab = {
  centre: remembered("tab.centre", z.string(), ""),
  side: remembered("tab.side", z.string(), ""),
  bottom: remembered("tab.bottom", z.string(), ""),
};

export const unfolded = {
  rail: remembered("open.rail", z.boolean(), true),
  side: remembered("open.side", z.boolean(), true),
  bottom: remembered("open.bottom", z.boolean(), false),
};

export const tabOf = ({ kind, argument }: OpenDocument): string => `${kind}:${argument}`;

export function toggleRegion(region: Foldable): void {
  unfolded[region].set(!unfolded[region].get());
}

export function showPane(workspace: WorkspaceId, region: Region, pane: string): void {
  activeTab[region].set(pane, workspace);
  if (region !== "centre") unfolded[region].set(true);
}

export function showDocument(workspace: WorkspaceId, document: OpenDocument): void {
  const open = documents.get(workspace);
  const tab = tabOf(document);
  if (!open.some((each) => tabOf(each) === tab)) documents.set([...open, document], workspace);
  activeTab.centre.set(tab, workspace);
}

export function closeDocument(workspace: WorkspaceId, tab: string): void {
  const open = documents.get(workspace);
  const index = open.findIndex((each) => tabOf(each) === tab);
  if (index < 0) return;
  documents.set(
    open.filter((_, each) => each !== index),
    workspace,
  );
  if (activeTab.centre.get(workspace) !== tab) return;
  const neighbour = open[index + 1] ?? open[index - 1];
  activeTab.centre.set(neighbour ? tabOf(neighbour) : "", workspace);
}
