import * as z from "zod/mini";
import type { ChatSummary, WorkspaceId } from "../protocol/generated";
import { call } from "../protocol/host";
import { showPane } from "../state/layout";
import { applyToOverview, chatsIn, type Overview, useOverview } from "../state/overview";
import { remembered } from "../state/remembered";

/** For each workspace. Empty means its latest chat. */
export const shownChat = remembered("chat", z.string(), "");

/** Stands for a chat that its first message will make. */
export const NEW_CHAT = "new";

export function chatOnShow(
  overview: Overview,
  workspace: WorkspaceId,
  id = shownChat.get(workspace),
) {
  return id === NEW_CHAT ? undefined : (overview.chats[id] ?? chatsIn(overview, workspace).at(-1));
}

export function useChatOnShow(workspace: WorkspaceId): ChatSummary | undefined {
  const id = shownChat.useValue(workspace);
  return useOverview((overview) => chatOnShow(overview, workspace, id));
}

export function showNewChat(workspace: WorkspaceId): void {
  shownChat.set(NEW_CHAT, workspace);
  showPane(workspace, "centre", "chat");
}

/** Sends a message to the workspace's chat on show, making one if need be, and shows it. */
export async function tellAgent(
  workspace: WorkspaceId,
  message: string,
  model?: string,
): Promise<void> {
  const shown = chatOnShow(useOverview.getState(), workspace);
  const chat = shown ? shown.id : adopt(await call("chat.create", { workspace }));
  shownChat.set(chat, workspace);
  if (model) await call("chat.configure", { chat, settings: { model } });
  await call("chat.send", { chat, text: message });
  showPane(workspace, "centre", "chat");
}

// The answer can come before the notice about the new chat.
function adopt(summary: ChatSummary): string {
  if (!useOverview.getState().chats[summary.id]) applyToOverview({ kind: "chat", summary });
  return summary.id;
}
