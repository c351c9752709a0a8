import type { Messages } from "./messages";

export default {
  unknown: "未知",
  atLeast: (cost) => `≥ ${cost}`,
  under: (cost) => `< ${cost}`,
  costUnknown: "费用未知",
} satisfies Messages;
