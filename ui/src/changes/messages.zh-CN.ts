import type { Messages } from "./messages";

export default {
  changes: "更改",
  show: "显示已更改的文件",
  changedFiles: "已更改的文件",
  binary: "二进制",
  summary: (files, base) =>
    base === null ? `${files} 个文件未提交` : `相对 ${base} 有 ${files} 个文件`,
  inScope: (files, scope) => `${files} 个文件 · ${scope}`,
  none: "没有更改",
  noneHint: "智能体工作时所做的更改会显示在这里。",
  noneInFolder: "项目文件夹中的内容均已提交。",
  allLanded: "已全部合入",
  allLandedHint: "可以继续对话，或开始新任务。",
  statuses: {
    added: { letter: "A", word: "新增" },
    modified: { letter: "M", word: "修改" },
    deleted: { letter: "D", word: "删除" },
    renamed: { letter: "R", word: "重命名" },
  },
  skipped: (count) => `${count} 个文件不参与审阅和合入`,
  reasons: { tooLarge: "过大", nestedRepository: "是独立的仓库", unreadable: "无法读取" },
} satisfies Messages;
