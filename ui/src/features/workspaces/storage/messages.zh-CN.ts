import type { Messages } from "./messages";

export default {
  storage: "存储",
  show: "查看磁盘占用",
  total: (size) => `工作树、归档、快照、检出目录和缓存共占用 ${size}，不含你自己的文件夹。`,
  none: "尚未存储任何内容。",
  forgotten: "已从列表移除",
  snapshots: "快照",
  snapshotsHint: "用于撤销，以及查看以往轮次的差异",
  caches: "软件包缓存",
  cachesHint: "需要时会重新下载",
  checkouts: "干净的检出目录",
  checkoutsHint: "检查在其中运行，下次检查时会重新创建",
  clear: "清除",
  states: { present: "工作树", missing: "文件夹已不存在", archived: "归档" },
  archive: "归档",
  restore: "恢复",
  purge: "删除…",
  prune: "清除…",
  pruneTitle: (project) => `清除 ${project} 的快照？`,
  pruneHint:
    "此后以往的轮次将无法撤销，已撤销或还原的内容也无法重做。现有的文件、提交和归档会保留。",
  pruneConfirm: "清除快照",
} satisfies Messages;
