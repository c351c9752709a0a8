import { SquarePen } from "lucide-react";
import { lazily } from "../../../base/components/lazily";
import { hostIsHere } from "../../../base/platform/where";
import type { Contribution } from "../../../extension/slots";
import { text } from "./messages";

const EditorSettings = lazily(async () => (await import("./EditorSettings")).EditorSettings);

export default {
  settings: hostIsHere
    ? [{ id: "editor", order: 32, title: text.editor, icon: SquarePen, View: EditorSettings }]
    : [],
} satisfies Contribution;
