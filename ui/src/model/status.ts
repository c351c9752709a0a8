import type { Standing, Workspace, WorkspaceSummary } from "../host/generated";
import { text } from "./messages";

/** Whoever waits for the person comes first. */
const rank: Record<Standing["kind"], number> = {
  asking: 0,
  stuck: 1,
  ready: 2,
  working: 3,
  idle: 4,
  landed: 5,
};

/** A task whose folder is gone needs the person as one that is stuck does. */
const kindOf = ({ workspace, standing }: WorkspaceSummary): Standing["kind"] =>
  workspace.state === "missing" ? "stuck" : standing.kind;

export const wordFor = (standing: Standing): string => text.standings[standing.kind];

export const headingFor = (summary: WorkspaceSummary): string => text.standings[kindOf(summary)];

export const titleOf = (workspace: Workspace): string =>
  workspace.kind === "default" ? text.projectFolder : workspace.title || workspace.name;

/** Uncommitted files in the project folder are the person's own, and wait for no review. */
export const isWaiting = ({ standing, workspace }: WorkspaceSummary): boolean =>
  "chat" in standing || (standing.kind === "ready" && workspace.kind !== "default");

/** The rail's order: tasks by standing, then the project folder. */
export function inInboxOrder(summaries: WorkspaceSummary[]): WorkspaceSummary[] {
  const place = (summary: WorkspaceSummary) =>
    summary.workspace.kind === "default" ? Number.MAX_SAFE_INTEGER : rank[kindOf(summary)];
  return [...summaries].sort((a, b) => place(a) - place(b));
}
