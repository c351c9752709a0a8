import { translated } from "../../../base/i18n/catalogue";

const english = {
  welcome: "Welcome to Signalbox",
  pitch: "Agents write, you review.\nNothing reaches your main line until you land it.",
  steps: ["Open a folder", "Connect a model", "Describe a task"],
  openFolder: "Open a folder",
  openAnother: "Open a folder…",
  choose: "Choose a folder…",
  path: "Folder path",
  pathPlaceholder: "Or type the path of a git repository",
  open: "Open",
  recent: "Recent projects",
  init: "Run git init",
  initHint:
    "Signalbox keeps tasks apart with git. It can make this folder a repository; your files stay as they are.",
  firstCommit: "Make the first commit",
  firstCommitHint:
    "A task branches from a commit. Signalbox can commit this folder's files now, except those that git ignores.",
  switchFrom: (name: string) => `Project: ${name}`,
  clone: {
    command: "Clone a repository…",
    title: "Clone a repository",
    label: "Address",
    hint: "Whatever git clone takes. Your own git and its credentials are used.",
    confirm: "Clone",
  },
  create: {
    command: "New project…",
    title: "New project",
    label: "Name",
    hint: "A folder of this name is made, with an empty repository.",
    confirm: "Create",
  },
  parent: "In the folder",
  browse: "Browse…",
  rename: "Rename this project…",
  renameTitle: "Rename the project",
  renameHint: "Its folder keeps its name.",
  renameConfirm: "Rename",
  forget: "Forget this project…",
  forgetTitle: (name: string) => `Forget ${name}?`,
  forgetHint:
    "It leaves the list, and its agents and jobs stop. Nothing is deleted: open its folder again, and its tasks and chats are back.",
  forgetConfirm: "Forget",
  current: "Current",
  waiting: (count: number) => `${count} waiting`,
  remote: "Open a remote host…",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
