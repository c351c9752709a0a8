import type { Messages } from "./messages";

export default {
  projectFolder: "项目文件夹",
  statuses: {
    asking: "等你处理",
    stuck: "等你处理",
    ready: "待审阅",
    working: "工作中",
    idle: "空闲",
    landed: "已合入",
  },
} satisfies Messages;
