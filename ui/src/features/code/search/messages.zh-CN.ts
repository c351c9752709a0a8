import type { Messages } from "./messages";

export default {
  search: "搜索",
  query: "要查找的文本",
  files: "要搜索的文件",
  results: "匹配项",
  searching: "正在搜索…",
  summary: (lines, files) => `${files} 个文件中共 ${lines} 行`,
  truncated: (lines) => `仅显示前 ${lines} 行。请缩小搜索范围以查看其余结果。`,
  stopped: (lines) => `找到 ${lines} 行后已停止`,
  again: "重新搜索",
  stop: "停止搜索",
  idle: "搜索工作区中的文本",
  idleHint: "不包括二进制文件和 git 忽略的文件。",
  nothing: "没有匹配项",
  nothingHint: "请检查上方的选项和文件范围。git 忽略的文件不在搜索之列。",
  fileNames: "文件",
  goToFile: "转到文件",
  typeName: "输入文件名或路径中的几个字符。",
  symbols: "符号",
  goToSymbol: "转到工作区中的符号",
  typeSymbol: "输入函数名或类型名中的几个字符。",
} satisfies Messages;
