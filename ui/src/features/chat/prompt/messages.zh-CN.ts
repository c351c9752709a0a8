import type { Messages } from "./messages";

export default {
  files: "文件",
  commands: "命令",
  noFile: "没有匹配的文件。",
  noCommand: "没有匹配的命令。",
  origins: { project: "项目", user: "个人", bundled: "内置" },
  pasted: "粘贴的图片",
  attach: "附加图片",
  image: (place) => `图片 ${place}`,
  removeImage: (place) => `移除图片 ${place}`,
  notAnImage: (name) => `${name} 不是 PNG、JPEG、GIF 或 WebP 图片。`,
  mentionInstead: "要向智能体指出项目中的文件，请输入 @。",
  tooLarge: (name) => `${name} 超过了 5 MiB。`,
  scaleDown: "请裁剪或缩小它。",
  tooMany: (limit) => `一条消息最多包含 ${limit} 张图片。`,
  sendRestLater: "其余的请在另一条消息中发送。",
  otherDrafts: "其他窗口的草稿",
  otherDraft: "来自另一个窗口",
  imageCount: (count) => `${count} 张图片`,
  takeDraft: "在此使用",
  discardDraft: "丢弃这份草稿",
} satisfies Messages;
