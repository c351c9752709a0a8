// Chats that work for other chats.

import { useShallow } from "zustand/shallow";
import type { ChatId, ChatSummary } from "../../../host/generated";
import { isWorking } from "../../../model/chats";
import { useOverview } from "../../../model/overview";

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
