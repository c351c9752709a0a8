import { translated } from "../../../base/i18n/catalogue";

const english = {
  command: "Try in my folder…",
  endCommand: "Take the task's files out of my folder",
  warning: {
    title: "Put this task's files in the project folder?",
    hint: "Whatever runs in that folder, such as a dev server or your editor's plugins, will run them unconfined, with all your rights. They take the place of any other task's. Your own edits stay, and you can take the files out again.",
    confirm: "Put them in",
  },
  inTheWay: {
    title: "The project folder has other changes there",
    hint: "Nothing was changed. The folder differs in the same lines of these files. Move your edits, or update the task from its base.",
    confirm: "Try again",
  },
  nothing: "The project folder has all of this task already.",
  left: "These files were being saved, and were left as they are.",
  holds: (task: string, isOutdated: boolean) =>
    `The project folder holds the files of “${task}”${isOutdated ? ", which has changed since" : ""}.`,
  deletedTask: "a deleted task",
  renew: "Bring in the latest",
  end: "Take them out",
  notEnded: "You have edited the task's lines",
  notEndedHint:
    "Nothing was changed. These files can stay as they are now, with the task's lines in them, while the rest is taken out.",
  keep: "Keep these, take out the rest",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
