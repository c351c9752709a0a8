import type { Messages } from "./messages";

export default {
  remote: "远程仓库",
  standing: (ahead, behind) =>
    [ahead > 0 && `领先 ${ahead}`, behind > 0 && `落后 ${behind}`].filter(Boolean).join("，") ||
    "已同步",
  unpublished: (upstream) => `还没有 ${upstream}`,
  fetched: (when) => `上次获取：${when}`,
  neverFetched: "尚未获取",
  cannotFetch: "无法获取",
  syncWith: (upstream) => `与 ${upstream} 同步`,
  pushTo: (upstream) => `推送到 ${upstream}`,
  syncCommand: "将项目文件夹与远程仓库同步",
  pushCommand: "推送项目文件夹的分支",
  synced: (branch, upstream, ahead) =>
    ahead > 0
      ? `${branch} 已包含 ${upstream} 的全部内容，还有 ${ahead} 个提交待推送。`
      : `${branch} 与 ${upstream} 一致。`,
  notSynced: (branch) => `${branch} 仍然落后`,
  diverged: (branch, upstream) =>
    `${branch} 和 ${upstream} 各有对方没有的提交。若通过项目的检查，可用合并提交将两者合并。`,
  merge: "合并",
  mergeAndPush: "合并并推送",
  conflicts: "双方都更改了这些文件。没有合并或推送任何内容。",
  checkFailed: "双方合在一起未通过项目的检查。没有合并或推送任何内容。",
  inTask: "在新任务中合并",
  untrusted: "合并需要运行项目的检查，但它尚未受信任。",
  trust: "查看将运行的内容",
  localEdits: "你对这些文件的未提交编辑造成了阻碍。请提交或移走后重试。",
  refused: "合并提交被拒绝。没有合并或推送任何内容。",
  tryAgain: "重试",
} satisfies Messages;
