import { counted, translated } from "../language/catalogue";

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
  files: (count: number) => counted(count, "file"),
  revertFile: "Revert file",
  revertHunk: "Revert hunk",
  done: {
    undo: (files: number) => `Undone in ${counted(files, "file")}.`,
    redo: (files: number) => `Redone in ${counted(files, "file")}.`,
    revert: (files: number) => `Reverted in ${counted(files, "file")}.`,
  },
  nothing: {
    undo: "There is nothing to undo.",
    redo: "There is nothing to redo.",
    revert: "There is nothing to revert.",
  },
  left: (paths: string[]) =>
    `These stay as they are, since a snapshot had to leave them out: ${paths.join(", ")}`,
  conflict: "Nothing was changed",
  conflictHint:
    "That would overwrite later work in these files. Undo the later turns first, or revert the lines you mean in the review.",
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
