import type { Messages } from "./messages";

export default {
  editor: "编辑器",
  choose: "选择编辑器",
  opensIn: "打开文件所用的编辑器",
  opensInHint: "查看器是只读的。“在编辑器中打开”会使用这里选择的编辑器。",
  first: (name) => `最先找到的编辑器（${name}）`,
  none: "未找到编辑器",
  own: "自定义命令",
  command: "命令",
  commandHint: "{file}、{line} 和 {folder} 会被替换。命令不经过 shell 运行。",
} satisfies Messages;
