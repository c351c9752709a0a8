import type { Messages } from "./messages";

export default {
  files: "文件",
  show: "显示文件树",
  fold: "折叠文件树中的所有文件夹",
  empty: "没有文件",
  emptyHint: "让智能体写下第一个文件吧。",
  unreadable: "无法读取",
  holdsChanges: "包含更改",
  openInEditor: "在编辑器中打开",
  searchHere: "在此文件夹中搜索",
  mention: "在对话中提及",
  copyPath: "复制路径",
} satisfies Messages;
