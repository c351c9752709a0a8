import type { Messages } from "./messages";

export default {
  jobs: "作业",
  show: "显示作业",
  loading: "正在加载作业…",
  emptyTitle: "没有作业",
  emptyHint: "智能体运行超过 10 秒的命令及其输出会显示在这里。",
  running: "运行中",
  stopped: "已停止",
  done: "已完成",
  exit: (code) => `退出码 ${code}`,
  runningCount: (count) => `${count} 个作业正在运行`,
  output: "输出",
  noOutput: "没有任何输出。",
  copy: "复制输出",
  stop: "停止作业",
  input: "输入",
  inputHint: "输入一行内容，然后按 Enter",
  closeInput: "关闭输入",
  inputClosed: "此作业的输入已关闭。",
} satisfies Messages;
