import type { Messages } from "./messages";

export default {
  cancel: "取消",
  close: "关闭",
  dismiss: "关闭提示",
  retry: "重试",
  loading: "正在加载…",
  copied: "已复制。",
  nothingMatches: "没有匹配项。",
  matching: { caseSensitive: "区分大小写", wholeWord: "全字匹配", regexp: "正则表达式" },
  cannotDraw: "窗口的这一部分无法显示。你的工作不受影响。",
} satisfies Messages;
