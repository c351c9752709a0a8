// Tasks that start from another task's files.
import * as z from "zod/mini";
import type { ProjectId, Workspace } from "../host/generated";
import { type Overview, useOverview } from "./overview";
import { goHome } from "./place";
import { remembered } from "./remembered";

/** The task that the next one of a project is to be stacked on. */
const nextParent = remembered("task.on", z.string(), "");

export function stackOn({ id, project }: Workspace): void {
  nextParent.set(id, project);
  goHome(project);
}

export const stackOnNothing = (project: ProjectId) => nextParent.set("", project);

export function useNextParent(project: ProjectId): Workspace | undefined {
  const id = nextParent.useValue(project);
  const parent = useOverview(({ workspaces }) => workspaces[id]?.workspace);
  return parent?.state === "present" ? parent : undefined;
}

/** The tasks that this one is stacked on, the nearest first. */
export function tasksUnder(overview: Overview, { stackedOn }: Workspace): Workspace[] {
  const parent = overview.workspaces[stackedOn ?? ""]?.workspace;
  return parent ? [parent, ...tasksUnder(overview, parent)] : [];
}

/** How many tasks high the stack goes on above this one. */
export function heightAbove(overview: Overview, { id }: Workspace): number {
  const above = Object.values(overview.workspaces).filter(
    ({ workspace }) => workspace.stackedOn === id && workspace.state !== "archived",
  );
  return Math.max(0, ...above.map(({ workspace }) => 1 + heightAbove(overview, workspace)));
}
