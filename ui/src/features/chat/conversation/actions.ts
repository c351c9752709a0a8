// What the person does to a chat, where a failure has no place but a toast.

import { failureOf } from "../../../base/feedback/failure";
import { reportFailure, toast } from "../../../base/feedback/toasts";
import { saveFile } from "../../../base/platform/desktop";
import { call } from "../../../host/client/calls";
import type { ChatId, ChatSummary } from "../../../host/generated";
import { addChat, showChat } from "../../../model/chats";
import { draftOf, editDraft, isBlank, restoreDraft } from "../../../model/drafts";
import { text } from "./messages";
import type { TakenBack } from "./takeBack";
import { withTakenBack } from "./takeBack";

export const compactChat = (chat: ChatId) =>
  call("chat.send", { chat, text: "/compact" }).catch(reportFailure);

/** The messages that each chat's draft has got back since it was last empty. */
const takenBack = new Map<ChatId, TakenBack[]>();

/** Moves a queued message to the composer. */
export async function takeBack(chat: ChatId, queued: number): Promise<void> {
  const message = { id: queued, ...(await call("chat.withdraw", { chat, queued })) };
  const draft = draftOf(chat);
  const others = isBlank(draft) ? [] : (takenBack.get(chat) ?? []);
  takenBack.set(chat, [...others, message]);
  editDraft(chat, { ...withTakenBack(draft, message, others), question: null });
}

export function forkChat(chat: ChatId, seq: number): void {
  call("chat.fork", { chat, seq }).then(({ chat: fork, unsent }) => {
    if (unsent) restoreDraft(fork.id, unsent);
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

/** Stops a chat's failure from holding its task back. */
export const dismissFailure = (chat: ChatId) => call("chat.dismiss", { chat }).catch(reportFailure);

/** Goes on with a turn that did not finish. If another window was first, that is no failure. */
export const resumeChat = (chat: ChatId) =>
  call("chat.resume", { chat }).catch((thrown: unknown) => {
    if (failureOf(thrown).code !== "busy") reportFailure(thrown);
  });
