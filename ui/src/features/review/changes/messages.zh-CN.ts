import type { Messages } from "./messages";

export default {
  changes: "更改",
  show: "显示已更改的文件",
  changedFiles: "已更改的文件",
  summary: (files, base) =>
    base === null ? `${files} 个文件未提交` : `相对 ${base} 有 ${files} 个文件`,
  inScope: (files, scope) => `${files} 个文件 · ${scope}`,
} satisfies Messages;
