// What the person does to a chat, where a failure has no place but a toast.
import { reportFailure, toast } from "../../../base/feedback/toasts";
import { saveFile } from "../../../base/platform/desktop";
import { call } from "../../../host/client/calls";
import type { ChatId, ChatSummary } from "../../../host/generated";
import { addChat, showChat } from "../../../model/chats";
import { restore } from "../../../model/drafts";
import { text } from "./messages";

export const compactChat = (chat: ChatId) =>
  call("chat.send", { chat, text: "/compact" }).catch(reportFailure);

export function takeBack(chat: ChatId, queued: number): void {
  call("chat.withdraw", { chat, queued }).then((unsent) => restore(chat, unsent), reportFailure);
}

export function forkChat(chat: ChatId, seq: number): void {
  call("chat.fork", { chat, seq }).then(({ chat: fork, unsent }) => {
    if (unsent) restore(fork.id, unsent);
    showChat(fork.workspace, addChat(fork));
    toast({ message: text.forked, detail: text.forkedHint });
  }, reportFailure);
}

export async function exportChat({ id, title }: ChatSummary): Promise<void> {
  const name = title.replace(/[^\p{L}\p{M}\p{N}]+/gu, " ").trim() || text.chat;
  try {
    const write = async (to?: string) =>
      (await call("chat.export", { chat: id, to }, !to)).markdown;
    const to = await saveFile(text.exportTitle, `${name}.md`, write);
    if (to !== null) toast({ message: text.exported, detail: to });
  } catch (thrown) {
    reportFailure(thrown);
  }
}
