import { SquarePen } from "lucide-react";
import { hostIsHere } from "../../../base/platform/where";
import type { Contribution } from "../../../extension/slots";
import { EditorSettings } from "./EditorSettings";
import { text } from "./messages";

export default {
  settings: hostIsHere
    ? [{ id: "editor", order: 32, title: text.editor, icon: SquarePen, View: EditorSettings }]
    : [],
} satisfies Contribution;
