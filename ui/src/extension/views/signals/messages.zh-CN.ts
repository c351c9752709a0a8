import type { Messages } from "./messages";

export default {
  scripts: {
    setup: {
      never: "未初始化",
      untrusted: "初始化命令未受信任",
      running: "正在初始化",
      stopped: "初始化已停止",
      passed: "已初始化",
      failed: "初始化失败",
    },
    check: {
      never: "未检查",
      untrusted: "检查命令未受信任",
      running: "正在检查",
      stopped: "检查已停止",
      passed: "检查通过",
      failed: "检查未通过",
    },
    run: {
      never: "未运行",
      untrusted: "运行命令未受信任",
      running: "运行中",
      stopped: "运行已停止",
      passed: "运行已结束",
      failed: "运行失败",
    },
  },
  stale: "检查已过时",
  staleHint: (passed) => `检查${passed ? "已通过" : "未通过"}，但此后文件或命令已有更改。`,
  steps: {
    queued: "等待合入",
    merging: "正在合并基线分支",
    committing: "正在提交",
    checking: "正在检查合并结果",
    pushing: "正在推送",
  },
  interrupted: "合入被中断",
  interruptedHint: "Signalbox 在基线分支移动之前退出了。所有工作都还在。",
  conflicts: (other) => `与 ${other} 冲突`,
  unresolved: (base) => `与 ${base} 的合并尚未完成`,
  folder: "项目文件夹",
  files: (paths) =>
    `${paths[0]?.split("/").at(-1)}${paths.length > 1 ? ` 等 ${paths.length} 个文件` : ""}`,
  more: (count) => `另有 ${count} 处冲突`,
  pullRequest: ({ forge, number, state }) =>
    `${forge === "gitlab" ? "!" : "#"}${number} ${{ draft: "草稿", open: "开启中", merged: "已合并", closed: "已关闭" }[state]}`,
  decisions: { approved: "已批准", changesRequested: "要求修改" },
  notUpdated: "可能已过时",
  incoming: { remote: "他人推送的提交有冲突", parent: "与下层任务冲突" },
  stacked: (place, of, parent) =>
    `叠加的第 ${place} 个，共 ${of} 个${parent ? `，基于${parent}` : ""}`,
  pullRequestChecks: { pending: "检查进行中", passed: "检查通过", failed: "检查未通过" },
} satisfies Messages;
