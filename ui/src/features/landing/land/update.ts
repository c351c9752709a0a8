// Bringing the base's new commits into a task.

import { create } from "zustand";
import { toast } from "../../../base/feedback/toasts";
import { call } from "../../../host/client/calls";
import { filesOf, refresh } from "../../../host/client/queries";
import type { BaseChange, Workspace, WorkspaceId } from "../../../host/generated";
import { agentChat, sendToAgent, showChat } from "../../../model/chats";
import { askToLand, closeDialog, type LandOptions, useAttempts } from "./attempts";
import { text } from "./messages";

/** The workspace whose base is gone, while the person is asked for another. */
export const useRetargeting = create<Workspace | null>(() => null);

/** Shows what stood in the way of an update, if anything did. */
async function showObstacles(workspace: WorkspaceId, target: string, change: BaseChange) {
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
}

export async function updateFromBase(workspace: Workspace): Promise<void> {
  const { id } = workspace;
  const { target } = await call("landing.plan", { workspace: id }, true);
  if (target === null) return useRetargeting.setState(workspace, true);
  const change = await call("workspace.update", { workspace: id });
  await showObstacles(id, target, change);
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
  if (options?.pushes) {
    await sendToAgent(workspace, prompt);
  } else {
    const params = { workspace, chat: agentChat(workspace)?.id, text: prompt, onto: options?.onto };
    const { change, chat } = await call("landing.askToFix", params);
    await showObstacles(workspace, target, change);
    if (chat === null) return;
    showChat(workspace, chat);
  }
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

/** Puts a stacked task on its base, with its own change alone. */
export async function unstack(workspace: Workspace): Promise<void> {
  const { id, base } = workspace;
  if (base === null) return useRetargeting.setState(workspace, true);
  await updateFromBase(await call("workspace.retarget", { workspace: id, base }));
}
