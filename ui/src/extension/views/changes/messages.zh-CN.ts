import type { Messages } from "./messages";

export default {
  binary: "二进制",
  statuses: {
    added: { letter: "A", word: "新增" },
    modified: { letter: "M", word: "修改" },
    deleted: { letter: "D", word: "删除" },
    renamed: { letter: "R", word: "重命名" },
  },
  skipped: (count) => `${count} 个文件不参与审阅和合入`,
  reasons: { tooLarge: "过大", nestedRepository: "是独立的仓库", unreadable: "无法读取" },
} satisfies Messages;
