import type { Messages } from "./messages";

export default {
  heading: (project) => `要在 ${project} 中做些什么？`,
  task: "任务",
  placeholder: "描述一项更改、一个缺陷或一个问题…  @ 引用文件，/ 使用命令",
  onTopOf: (title) => `叠加在“${title}”之上：从该任务的文件开始。`,
  unstacked: "改为从基线分支开始",
  start: "开始任务",
  newTask: "新任务",
  inPlace: "在项目文件夹中工作",
  inPlaceHint: "不隔离：智能体会直接更改你的文件。",
  hint: "每个任务都有自己的工作树和分支，合入之前你的文件夹不会改变。\n在项目文件夹中工作则没有隔离。",
} satisfies Messages;
