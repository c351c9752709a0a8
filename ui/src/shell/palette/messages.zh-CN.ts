import type { Messages } from "./messages";

export default {
  palette: "命令面板",
  findCommand: "查找命令",
  placeholder: "搜索命令、文件、符号、规格、对话和任务…",
  results: "结果",
  searching: "正在搜索…",
  nothing: "没有匹配项。",
  commands: "命令",
  workspaces: "任务",
  chats: "对话",
  projects: "项目",
} satisfies Messages;
