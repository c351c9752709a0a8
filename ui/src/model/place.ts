// Where the person is: a project, and in it a workspace or its home.
import { useMemo } from "react";
import * as z from "zod/mini";
import { queries } from "../host/client/queries";
import type { Project, ProjectId, Workspace, WorkspaceId } from "../host/generated";
import { changesOf } from "./changes";
import { useOverview } from "./overview";
import { remembered } from "./remembered";

export interface Place {
  project: Project | undefined;
  workspace: Workspace | undefined;
}

const shownProject = remembered("project", z.string(), "");
const shownWorkspace = remembered("workspace", z.string(), "");

export function usePlace(): Place {
  const projectId = shownProject.useValue();
  const workspaceId = shownWorkspace.useValue(projectId);
  const project = useOverview(({ projects }) => projects[projectId]);
  const workspace = useOverview(({ workspaces }) => workspaces[workspaceId]?.workspace);
  return useMemo(() => ({ project, workspace }), [project, workspace]);
}

/** Returns to wherever the person last was in it. */
export function goToProject(project: ProjectId): void {
  shownProject.set(project);
}

const arrivals = new Set<() => void>();

/** Calls `listener` whenever the person goes to a home or a workspace, even the one shown. */
export function onArrival(listener: () => void): () => void {
  arrivals.add(listener);
  return () => void arrivals.delete(listener);
}

function arriveIn(project: ProjectId): void {
  goToProject(project);
  for (const listener of arrivals) listener();
}

export function goHome(project: ProjectId): void {
  shownWorkspace.set("", project);
  arriveIn(project);
}

export function goToWorkspace(workspace: { id: WorkspaceId; project: ProjectId }): void {
  // The host takes its snapshot while the panes are being drawn.
  void queries.prefetchQuery(changesOf(workspace.id));
  shownWorkspace.set(workspace.id, workspace.project);
  arriveIn(workspace.project);
}

/** Goes to the project's home, if this workspace is the one shown there. */
export function leaveWorkspace({ id, project }: Workspace): void {
  if (shownWorkspace.get(project) === id) shownWorkspace.set("", project);
}
