import type { Messages } from "./messages";

export default {
  back: (waiting) => (waiting > 0 ? `收件箱，${waiting} 项等待处理` : "收件箱"),
  newTask: "新任务",
  search: "搜索与命令",
  panes: "面板",
  more: "更多",
  howToComment: "点按行号即可评论该行。",
  close: "关闭",
} satisfies Messages;
