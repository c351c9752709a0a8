import { counted, translated } from "../language/catalogue";

const english = {
  comments: "Comments",
  show: "Show and send the comments",
  comment: "Comment",
  onLines: (line: number, endLine: number) =>
    line === endLine ? `Line ${line}` : `Lines ${line} to ${endLine}`,
  onRemovedLines: (line: number, endLine: number) =>
    line === endLine ? `Removed line ${line}` : `Removed lines ${line} to ${endLine}`,
  thread: (id: number) => `Comment ${id}`,
  placeholder: "What should change here?",
  replyPlaceholder: "What is still wrong?",
  add: "Add comment",
  save: "Save",
  cancel: "Cancel",
  discarded: "The text was discarded",
  undo: "Undo",
  you: "You",
  agent: "Agent",
  reopenedSilently: "Reopened without a reply.",
  states: {
    draft: "Draft",
    reopened: "Reopened, not sent",
    sent: "Sent",
    answered: "Answered",
    resolved: "Resolved",
    closed: "Closed",
    discarded: "Deleted",
  },
  outdated: "Outdated",
  outdatedHint: "The code has changed since. This is how it was.",
  moreLines: (lines: number) => `… and ${counted(lines, "more line")}`,
  edit: "Edit",
  reply: "Reply",
  reopen: "Reopen",
  close: "Close",
  delete: "Delete",
  deleted: "The draft was deleted",
  send: (count: number) => `Send ${counted(count, "comment")}`,
  answers: (count: number) => counted(count, "answer"),
  count: (count: number) => counted(count, "comment"),
  sent: (count: number) => `Sent ${counted(count, "comment")} as one message`,
  showChat: "Show the chat",
  note: "A note on the whole change",
  notePlaceholder: "Anything about the change as a whole (optional)",
  groups: { unsent: "Not sent", answered: "Answered", sent: "With the agent", closed: "Closed" },
  none: "No comments yet",
  noneHint: "Click a line number in the review or in a file to write one.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
