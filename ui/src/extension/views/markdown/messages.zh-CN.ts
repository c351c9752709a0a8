import type { Messages } from "./messages";

export default {
  copy: "复制代码",
  diagram: "图表",
  copyDiagram: "复制图表的源代码",
  badDiagram: (cause) => `无法绘制此图表。${cause}`,
  alerts: { note: "注意", tip: "提示", important: "重要", warning: "警告", caution: "小心" },
  output: "单元格的输出",
  leftOut: (rows) => `另有 ${rows} 行仅在源码中显示`,
  done: "已完成",
  notDone: "未完成",
} satisfies Messages;
