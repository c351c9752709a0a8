import type { Messages } from "./messages";

export default {
  unchanged: (lines) => `${lines} 行未更改`,
  cutBefore: (more) => `前面还有 ${more} 个字符…`,
  cutAfter: (more) => `…后面还有 ${more} 个字符`,
} satisfies Messages;
