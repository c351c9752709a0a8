// Chats that work for other chats.
import { useShallow } from "zustand/shallow";
import { adopt, showChat } from "../chat/shown";
import type { ChatId, ChatSummary } from "../protocol/generated";
import { useOverview } from "../state/overview";
import { goToWorkspace } from "../state/place";

export const isWorking = (chat: ChatSummary) => chat.state.kind !== "resting";
export const isReviewer = (chat: ChatSummary) => chat.parent?.tie === "review";

/** A subagent in its parent's workspace takes no message once it has reported. */
export const isFinished = (chat: ChatSummary) =>
  (chat.parent?.tie === "foreground" || chat.parent?.tie === "background") && !isWorking(chat);

/** Oldest first. */
export function useChildren(parent: ChatId | undefined): ChatSummary[] {
  return useOverview(
    useShallow(({ chats }) =>
      Object.values(chats)
        .filter((chat) => chat.parent && chat.parent.chat === parent)
        .sort((a, b) => a.createdAt - b.createdAt),
    ),
  );
}

/** Wherever it is: a subagent may have a workspace of its own. */
export function openChat(chat: ChatSummary): void {
  const home = useOverview.getState().workspaces[chat.workspace]?.workspace;
  showChat(chat.workspace, adopt(chat));
  if (home) goToWorkspace(home);
}
