import type { Messages } from "./messages";

export default {
  inbox: "收件箱",
  newTask: "新任务",
  settings: "设置",
  noTasks: "没有进行中的任务。你开始的任务会显示在这里，需要你处理的排在最前。",
  asking: "有问题要问",
  stuck: "未完成",
  paused: "自动驾驶已暂停",
  working: "工作中",
  missing: "文件夹已不存在",
  archived: (count) => `已归档（${count}）`,
  noChanges: "没有更改",
  files: (count) => `${count} 个文件`,
  planned: "有计划待批准",
  landedOn: (base) => `已在 ${base} 上`,
  next: "转到下一个任务",
  previous: "转到上一个任务",
} satisfies Messages;
