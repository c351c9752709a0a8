import type { Messages } from "./messages";

export default {
  tour: "导览",
  chapter: "章节",
  kinds: {
    code: "其他文件",
    tests: "测试",
    settings: "设置",
    docs: "文档",
    mechanical: "机械性改动",
  },
  named: (number, of, title, files) => `${number}/${of}：${title} · ${files} 个文件`,
  previous: "上一章",
  next: "下一章",
  leave: "结束导览",
  narrate: "让模型介绍本章",
  offer: (files) => `改动了 ${files} 个文件。导览先看核心，最后看机械性改动。`,
  start: "开始导览",
} satisfies Messages;
