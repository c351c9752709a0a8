import type { ChatNotice } from "../../../host/generated";
import { text } from "./messages";

/** A notice in the person's language, in one line. */
function describeNotice(notice: ChatNotice): string {
  const say = text.notices;
  switch (notice.kind) {
    case "resume":
    case "handover":
    case "emptyReply":
    case "callAsText":
    case "noProgress":
    case "planApproved":
    case "reviewRequested":
    case "waitInterrupted":
    case "verdictDue":
      return say[notice.kind];
    case "instructionsUpdated":
    case "instructionsAdded":
    case "messageBlocked":
    case "briefing":
      return say[notice.kind](notice.source);
    case "startedIn":
      return say.startedIn(notice.folder);
    case "hook":
      return say.hook[notice.outcome](notice.source);
    case "jobEnded":
      return say.jobEnded(notice.id, notice.command, notice.exitCode);
    case "historyChanged": {
      const undone = notice.changes.filter((change) => change.undone).length;
      return say.historyChanged(undone, notice.changes.length - undone);
    }
    case "subagentReport":
      return say.subagentReport[notice.outcome](notice.role, notice.title);
    case "forgeChecksFailed":
      return say.forgeChecksFailed(notice.names);
    case "stepBegan":
      return say.stepBegan(notice.number, notice.of);
    case "conflictsLeft":
    case "checkFailed":
    case "changesRequested":
      return say[notice.kind](notice.round, notice.maxRounds);
  }
}

/** A message of Signalbox's, with its first line translated. Old entries have only their text. */
export function noticeText(message: { text: string; notice: ChatNotice | null }): string {
  if (!message.notice) return message.text;
  const lines = message.text.split("\n");
  // A briefing has no English headline to leave out.
  const details = message.notice.kind === "briefing" ? lines : lines.slice(1);
  return [describeNotice(message.notice), ...details].join("\n");
}
