import type { Messages } from "./messages";

export default {
  notALink: "只能打开网页和邮件链接。",
  tabBlocked: "浏览器拦截了新标签页",
  openLink: "打开",
  notCopied: "浏览器不允许复制。请选中文本后手动复制。",
} satisfies Messages;
