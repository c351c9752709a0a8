import type { Messages } from "./messages";

export default {
  settings: "设置",
  open: "打开设置",
} satisfies Messages;
