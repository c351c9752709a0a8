import type { Messages } from "./messages";

export default {
  starting: "正在启动 Signalbox…",
  cannotStart: "Signalbox 无法启动",
} satisfies Messages;
