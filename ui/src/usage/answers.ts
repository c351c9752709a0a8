import type { CapScope, ChatId } from "../protocol/generated";
import { call } from "../protocol/host";
import { refresh, useAnswer } from "../protocol/queries";
import { openSettings } from "../settings/Settings";
import { useOverview } from "../state/overview";

// The host announces a chat whenever it is charged.
useOverview.subscribe((now, before) => now.chats !== before.chats && refresh("usage"));

export const useChatUsage = (chat: ChatId) => useAnswer("usage", "usage.chat", { chat });

export const useReport = (days: number) => useAnswer("usage", "usage.report", { days });

export async function setCap(scope: CapScope, amount: number | null): Promise<void> {
  await call("usage.setCap", { scope, amount });
  refresh("usage");
}

export const openUsage = () => openSettings("usage");
