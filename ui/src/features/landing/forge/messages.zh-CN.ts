import type { Messages } from "./messages";

export default {
  forges: "代码托管",
  noProject: "打开一个项目，即可登录其代码托管平台。",
  noForge: "此项目没有位于代码托管平台的远程仓库。",
  about: (repository) =>
    `此项目的议题和拉取请求位于 ${repository}。这里的设置适用于该主机上的所有项目。`,
  signedIn: (account) => `已登录为 ${account}`,
  kind: "平台类型",
  kinds: { github: "GitHub", gitlab: "GitLab", gitea: "Gitea 或 Forgejo" },
  apiUrl: "API 地址",
  apiUrlHint: "留空则使用通常的地址。令牌只会发往该地址。",
  token: "令牌",
  tokenHint: "它保存在钥匙串中。",
  inKeychain: "钥匙串中已有令牌。留空则保留。",
  from: (source) => `现有令牌来自 ${source}。`,
  scopes: {
    github: "需要 repo 权限。",
    gitlab: "需要 api 权限。",
    gitea: "需要能写入仓库和议题，并读取用户。",
  },
  removeToken: "移除令牌",
  save: "保存",
  signIn: "登录代码托管平台",
  lists: {
    issue: {
      command: "从议题开始…",
      title: "议题",
      placeholder: "搜索议题，或输入编号或地址",
      none: "没有找到未关闭的议题。",
    },
    request: {
      command: "审阅拉取请求…",
      title: "拉取请求",
      placeholder: "搜索拉取请求，或输入编号或地址",
      none: "没有找到未关闭的拉取请求。",
    },
  },
  asking: "正在查询…",
  open: (item) => `打开 ${item}`,
  reviewRequested: "等待你审阅",
} satisfies Messages;
