import type { Messages } from "./messages";

export default {
  access: "远程访问",
  hosts: "远程主机",
  showAccess: "连接手机或其他设备…",
  openRemote: "打开远程主机…",
  leaveRemote: "离开远程主机",
} satisfies Messages;
