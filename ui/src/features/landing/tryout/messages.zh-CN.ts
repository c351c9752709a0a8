import type { Messages } from "./messages";

export default {
  command: "在我的文件夹中试用…",
  endCommand: "从我的文件夹中取出任务的文件",
  warning: {
    title: "把此任务的文件放入项目文件夹？",
    hint: "在该文件夹中运行的程序（如开发服务器或编辑器插件）将以你的全部权限、不受沙箱限制地运行它们。它们会取代其他任务的文件。你自己的编辑会保留，之后也可以取出这些文件。",
    confirm: "放入",
  },
  inTheWay: {
    title: "项目文件夹在同一处有其他更改",
    hint: "没有做任何更改。文件夹中这些文件的相同行有所不同。请移走你的编辑，或从基线分支更新任务。",
    confirm: "重试",
  },
  nothing: "项目文件夹已包含此任务的全部内容。",
  left: "这些文件正在被保存，因此保持原样。",
  holds: (task, isOutdated) =>
    `项目文件夹中放有“${task}”的文件${isOutdated ? "，该任务此后已有变化" : ""}。`,
  deletedTask: "已删除的任务",
  renew: "放入最新内容",
  end: "取出",
  notEnded: "你编辑了任务改动的行",
  notEndedHint: "没有做任何更改。这些文件可以保持现状（包含任务的改动），其余内容则被取出。",
  keep: "保留这些，取出其余",
} satisfies Messages;
