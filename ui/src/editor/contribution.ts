import { SquarePen } from "lucide-react";
import type { Contribution } from "../app/parts";
import { hostIsHere } from "../platform/where";
import { EditorSettings } from "./EditorSettings";
import { text } from "./messages";

export default {
  settings: hostIsHere
    ? [{ id: "editor", order: 32, title: text.editor, icon: SquarePen, View: EditorSettings }]
    : [],
} satisfies Contribution;
