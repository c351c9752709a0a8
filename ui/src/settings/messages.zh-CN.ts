import type { Messages } from "./messages";

export default {
  settings: "设置",
  open: "打开设置",
  access: "远程访问",
  showAccess: "连接手机或其他设备…",
  hosts: "远程主机",
  openRemote: "打开远程主机…",
  leaveRemote: "离开远程主机",
} satisfies Messages;
