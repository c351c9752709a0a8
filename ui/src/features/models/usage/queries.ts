import { call } from "../../../host/client/calls";
import { refresh, useHostQuery } from "../../../host/client/queries";
import type { CapScope, ChatId } from "../../../host/generated";
import { useOverview } from "../../../model/overview";
import { openSettings } from "../../../model/settingsDialog";

// The host announces a chat whenever it is charged.
useOverview.subscribe((now, before) => now.chats !== before.chats && refresh("usage"));

export const useChatUsage = (chat: ChatId) => useHostQuery("usage", "usage.chat", { chat });

export const useReport = (days: number) => useHostQuery("usage", "usage.report", { days });

export async function setCap(scope: CapScope, amount: number | null): Promise<void> {
  await call("usage.setCap", { scope, amount });
  refresh("usage");
}

export const openUsage = () => openSettings("usage");
