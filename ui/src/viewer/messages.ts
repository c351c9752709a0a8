import { translated } from "../language/catalogue";

const english = {
  loading: "Opening…",
  readOnly: "Read-only",
  copyPath: "Copy the path",
  find: "Find",
  findOptions: {
    caseSensitive: "Match case",
    wholeWord: "Whole words",
    regexp: "Regular expression",
  },
  previous: "Previous match",
  next: "Next match",
  closeFind: "Close Find",
  cannotType: "The viewer is read-only.",
  cannotTypeHint: "Agents write here, and you review.",
  askAgent: "Ask the agent",
  binary: "A binary file",
  binaryHint: (size: string) => `It holds ${size} that cannot be shown as text.`,
  tooLarge: "Too large to show",
  tooLargeHint: (size: string, limit: string) =>
    `It has ${size}, and the limit is ${limit}. Open it in your own editor.`,
  link: "A link that is not followed",
  linkHint: (target: string) =>
    `It points to ${target}, which is outside this workspace or does not exist.`,
  missing: "This file is gone",
  missingHint: "It was deleted or moved. It will show here again if it comes back.",
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
