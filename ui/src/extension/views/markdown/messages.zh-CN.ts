import type { Messages } from "./messages";

export default {
  copy: "复制代码",
  diagram: "图表",
  copyDiagram: "复制图表的源代码",
  badDiagram: (cause) => `无法绘制此图表。${cause}`,
  done: "已完成",
  notDone: "未完成",
} satisfies Messages;
