import { translated } from "../../base/i18n/catalogue";

const english = {
  menus: {
    file: "File",
    edit: "Edit",
    view: "View",
    go: "Go",
    task: "Task",
    window: "Window",
    help: "Help",
  },
  roles: {
    about: "About Signalbox",
    services: "Services",
    hide: "Hide Signalbox",
    hideOthers: "Hide Others",
    showAll: "Show All",
    undo: "Undo",
    redo: "Redo",
    cut: "Cut",
    copy: "Copy",
    paste: "Paste",
    selectAll: "Select All",
    minimize: "Minimize",
    zoom: "Zoom",
  },
  /** For the tray, notifications and the question before quitting. */
  launcher: {
    show: "Show Signalbox",
    newTask: "New task",
    quit: "Quit Signalbox",
    needsYou: "Needs you",
    ready: "Ready to review",
    working: "Working",
    atRest: "Nothing is working or waiting",
    more: "More…",
    projectFolder: "Project folder",
    planned: "Has a plan to approve",
    stuck: "Did not finish",
    finished: "Finished",
    quitQuestion: "Quit while work is under way?",
    quitConsequence:
      "Quitting stops them. Files and chats are kept, and an agent can continue from where it stopped.",
    agents: "Agents at work: ",
    commands: "Commands running: ",
    cancel: "Keep working",
  },
  recent: "Open recent",
  close: "Close the window",
  fullScreen: "Enter or leave full screen",
  notNow: (title: string) => `“${title}” does not apply right now.`,
  projectFirst: "Open a folder first.",
  nowhereToDrop: "Drop a folder to open it, or an image on a chat to attach it.",
  shortcut: "Make a shortcut file for this project",
  shortcutMade: "A double-click on this file opens the project.",
  checkForUpdate: "Check for updates",
  upToDate: "Signalbox is up to date.",
  available: (version: string) => `Signalbox ${version} is available.`,
  install: "Install and restart",
  downloading: "Downloading the update…",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
