import type { Messages } from "./messages";

export default {
  keyboard: "键盘",
  show: "查看或修改快捷键",
  filter: "查找命令或按键",
  noMatch: "没有匹配的命令。",
  add: "添加快捷键",
  press: "请按键…",
  howToRecord: "按 Esc 保留原快捷键，按 Backspace 将其移除。",
  change: (title) => `修改“${title}”的快捷键：`,
  reset: (title) => `恢复“${title}”的默认快捷键`,
  resetAll: "全部恢复",
  wereReset: "所有命令均已恢复默认快捷键。",
  undo: "撤销",
  taken: (title) => `此快捷键原属于“${title}”，该命令现在没有快捷键。`,
  reserved: "文本框需要使用这些按键，请换一组。",
  needsModifier: "请同时按住 Ctrl、Alt 或 ⌘，或使用功能键。",
} satisfies Messages;
