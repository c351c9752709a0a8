import { counted, translated, whole } from "../../../base/i18n/catalogue";

const english = {
  history: "History",
  show: "Show the history",
  none: "Nothing to undo yet",
  noneHint: "Each turn that changes files appears here. Any of them can be undone and redone.",
  undo: "Undo",
  redo: "Redo",
  undoTurn: "Undo this turn",
  redoTurn: "Redo this turn",
  undoLatest: "Undo the latest turn",
  redoLatest: "Redo what was last undone",
  isUndone: "Undone",
  isReverted: "Reverted",
  untitled: "A turn",
  hunkOf: (path: string) => `A hunk of ${path}`,
  changesTo: (path: string) => `The changes to ${path}`,
  vanished: "Files deleted just before the folder was",
  merge: (title: string) => `Merged from a subagent: ${title}`,
  job: (command: string) => `What a job changed: ${command}`,
  rewrittenBy: {
    link: "A spec's link, led to its code",
    hook: "What a commit hook rewrote",
    check: "What the check rewrote",
    setup: "What the setup wrote over restored files",
  },
  abortedMerge: "Taking back a merge",
  resolved: (path: string) => `The choice in the conflict in ${path}`,
  files: (count: number) => counted(count, "file"),
  revertFile: "Revert file",
  revertHunk: "Revert hunk",
  done: {
    undo: (files: number) => `Undone in ${counted(files, "file")}.`,
    redo: (files: number) => `Redone in ${counted(files, "file")}.`,
    revert: (files: number) => `Reverted in ${counted(files, "file")}.`,
    apply: (files: number) => `Applied the changes to ${counted(files, "file")}.`,
  },
  nothing: {
    undo: "There is nothing to undo.",
    redo: "There is nothing to redo.",
    revert: "There is nothing to revert.",
    apply: "There is nothing to apply.",
  },
  left: (paths: string[]) =>
    `These stay as they are, since no snapshot holds them or they were edited later: ${paths.join(", ")}`,
  conflict: "Nothing was changed",
  laterStepsHint: (steps: number) =>
    `${counted(steps, "later step")} changed these files too. Undo the later steps first.`,
  ownEditsHint:
    "Your own edits touch the same or neighbouring lines of these files, or a file or folder is in the way.",
  undoTogether: "Undo them together",
  undoRest: "Undo the rest and keep these files",
  keepTitle: "Undo these files too?",
  keepHint:
    "They changed while a command ran, so a save in your editor may be among them. Untick a file to keep it as it is.",
  ticked: (ticked: number, all: number) =>
    `${whole(ticked, "en")} of ${counted(all, "file")} will be undone`,
  stays: "Stays as it is",
  close: "Close",
  goBack: "Go back to here",
  goBackTitle: "Go back to before this message",
  scopes: {
    both: {
      label: "Files and chat",
      hint: "Undo this turn and the later ones, and go on from here with the message ready to edit.",
    },
    files: {
      label: "Files only",
      hint: "Undo this turn and the later ones. The chat stays whole.",
    },
    chat: { label: "Chat only", hint: "Go on from here in the chat. The files stay as they are." },
  },
  goBackHint: "Your own edits stay, and so does this chat, in the list of chats.",
  confirm: "Go back",
  wentBack: "You are back before that message.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
