// Bringing the base's new commits into a task.
import { create } from "zustand";
import { toast } from "../../../base/feedback/toasts";
import { call } from "../../../host/client/calls";
import { filesOf, refresh } from "../../../host/client/queries";
import type { BaseChange, Workspace, WorkspaceId } from "../../../host/generated";
import { sendToAgent } from "../../../model/chats";
import { askToLand, closeDialog, type LandOptions, useAttempts } from "./attempts";
import { text } from "./messages";

/** The workspace whose base is gone, while the person is asked for another. */
export const useRetargeting = create<Workspace | null>(() => null);

/** Updates a workspace, and shows what stood in the way. */
async function update(workspace: WorkspaceId, target: string): Promise<BaseChange> {
  const change = await call("workspace.update", { workspace });
  refresh(filesOf(workspace));
  if (change.kind === "localEdits") {
    const detail = change.paths.join(", ");
    toast({ about: `update:${workspace}`, message: text.notUpdated, detail, failed: true });
  }
  if (change.kind === "conflicts") {
    const details = await call("conflict.list", { workspace }, true);
    useAttempts.setState({ [workspace]: { target, ending: { ...change, details } } });
    askToLand(workspace);
  }
  return change;
}

export async function updateFromBase(workspace: Workspace): Promise<void> {
  const { id } = workspace;
  const { target } = await call("landing.plan", { workspace: id }, true);
  if (target === null) return useRetargeting.setState(workspace, true);
  const change = await update(id, target);
  const about = `update:${id}`;
  switch (change.kind) {
    case "applied":
      return toast({ about, message: text.updated(target, change.paths.length) });
    case "empty":
      return toast({ about, message: text.upToDate(target) });
    case "localEdits":
    case "conflicts":
      return;
  }
}

/** Hands a refused landing to the agent, with the task updated so that it has the tree that failed. */
export async function askToFix(
  workspace: WorkspaceId,
  prompt: string,
  { target, options }: { target: string; options?: LandOptions },
): Promise<void> {
  if (!options?.pushes) {
    if (options?.onto) await call("workspace.retarget", { workspace, base: options.onto });
    const change = await update(workspace, target);
    if (change.kind === "conflicts") return;
  }
  await sendToAgent(workspace, prompt);
  closeDialog(workspace);
}

export async function abortMerge(workspace: WorkspaceId): Promise<void> {
  const change = await call("conflict.abort", { workspace });
  refresh(filesOf(workspace));
  const about = `update:${workspace}`;
  if (change.kind === "localEdits") {
    toast({ about, message: text.notAborted, detail: change.paths.join(", "), failed: true });
  } else {
    toast({ about, message: text.aborted });
  }
}
