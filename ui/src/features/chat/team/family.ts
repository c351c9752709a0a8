// Chats that work for other chats.

import { useShallow } from "zustand/shallow";
import type { ChatId, ChatSummary } from "../../../host/generated";
import { isWorking } from "../../../model/chats";
import { useOverview } from "../../../model/overview";

export const isReviewer = (chat: ChatSummary) => chat.parent?.tie === "review";

/** Whether this is a subagent that has reported, and so takes no more messages. */
export const isFinished = (chat: ChatSummary) =>
  (chat.parent?.tie === "foreground" || chat.parent?.tie === "background") && !isWorking(chat);

/** The chats that work for `parent`, oldest first. */
export function useChildren(parent: ChatId | undefined): ChatSummary[] {
  return useOverview(
    useShallow(({ chats }) =>
      Object.values(chats)
        .filter((chat) => chat.parent && chat.parent.chat === parent)
        .sort((a, b) => a.createdAt - b.createdAt),
    ),
  );
}
