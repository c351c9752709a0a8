import type { Standing, Workspace, WorkspaceSummary } from "../protocol/generated";
import { text } from "./messages";

/** Whoever waits for the person comes first. */
const rank: Record<Standing["kind"], number> = {
  stuck: 0,
  ready: 1,
  working: 2,
  idle: 3,
  landed: 4,
};

export const wordFor = (standing: Standing): string => text.standings[standing.kind];

export const titleOf = (workspace: Workspace): string =>
  workspace.kind === "default" ? text.projectFolder : workspace.title || workspace.name;

/** Uncommitted files in the project folder are the person's own, and wait for no review. */
export const isWaiting = ({ standing, workspace }: WorkspaceSummary): boolean =>
  standing.kind === "stuck" || (standing.kind === "ready" && workspace.kind !== "default");

/** The rail's order: tasks by standing, then the project folder. */
export function inInboxOrder(summaries: WorkspaceSummary[]): WorkspaceSummary[] {
  const place = ({ workspace, standing }: WorkspaceSummary) =>
    workspace.kind === "default" ? Number.MAX_SAFE_INTEGER : rank[standing.kind];
  return [...summaries].sort((a, b) => place(a) - place(b));
}
