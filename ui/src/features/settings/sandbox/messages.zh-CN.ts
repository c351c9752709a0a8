import type { Messages } from "./messages";

export default {
  sandbox: "沙箱",
  openSettings: "打开沙箱设置",
  noProject: "打开一个项目以查看其沙箱。",
  notSandboxed: "无沙箱",
  networkOff: "网络已关闭",
  projectFolder: "项目文件夹",
  sandboxedIn: (place, mechanism) => `“${place}”中的命令在 ${mechanism} 沙箱中运行。`,
  notSandboxedIn: (place) => `“${place}”中的命令不在沙箱中运行。`,
  about: (project) =>
    `这些是你对 ${project} 的个人设置，从下一轮或下一个脚本起生效。你的终端和 run 脚本从不进入沙箱。`,
  enabled: {
    label: "使用沙箱",
    hint: "智能体的命令、setup 和 check 只能写入其所在的工作区或干净的检出目录、私有临时文件夹和软件包缓存，并且看不到你的凭据。",
    yes: "开",
    no: "关",
  },
  network: {
    label: "网络",
    hint: "关闭后无法安装软件包，你也无法打开智能体启动的服务器。",
    yes: "开",
    no: "关",
  },
  unsandboxed: {
    label: "没有沙箱时",
    hint: "此时智能体的命令会以你的全部权限运行。",
    yes: "询问",
    no: "允许",
  },
  folders: "可写文件夹",
  foldersHint: "工作区之外的文件夹。其中的改动不经审查，也无法撤销。",
  folderExample: "~/数据集",
  add: "添加",
  added: "已添加的文件夹",
  choose: "选择文件夹",
  remove: (folder) => `移除 ${folder}`,
  readOnly: "只读",
  makeReadOnly: "将此对话设为只读",
  readOnlyHint: "从下一轮起，智能体只能查看而不能修改文件。点击以允许修改。",
} satisfies Messages;
