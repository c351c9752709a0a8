import type { Messages } from "./messages";

export default {
  flags: "标记",
  count: (count) => `${count} 个标记`,
  kinds: {
    likelySecret: "疑似密钥",
    invisibleCharacters: "不可见字符",
    linkLeadsOut: "链接指向工作区之外",
    testRemoved: "测试被删除",
    testSkipped: "测试被跳过",
    testWeakened: "测试的断言变少",
    ciChanged: "CI 已改动",
    hooksChanged: "钩子或自动运行的脚本已改动",
    instructionsChanged: "智能体的指令已改动",
    newDependency: "新依赖",
    lintSilenced: "静态检查被屏蔽",
    signatureChanged: "签名已改动",
  },
  showAll: (count) => `显示全部 ${count} 个`,
  unread: (files) => `${files} 个文件过大或过多，未检查标记`,
  callers: "调用方",
  movedFrom: (place) => `从 ${place} 移到此处`,
  movedTo: (place) => `已移到 ${place}`,
  crowded: (files, folder) =>
    `${folder} 中的 ${files} 个新文件像是依赖包或构建产物，它们也会被合入。`,
  ignore: "忽略此文件夹",
} satisfies Messages;
