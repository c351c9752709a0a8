import { BookText } from "lucide-react";
import type { Contribution } from "../app/parts";
import { showPane } from "../state/layout";
import { text } from "./messages";
import { DriftBadge, SpecsPane } from "./SpecsPane";
import { SpecView } from "./SpecView";
import { SPEC } from "./showSpec";

/** Every folder's spec has the same name, so that one keeps its folder. */
const title = (path: string) =>
  path
    .split("/")
    .slice(path.endsWith("/SPEC.md") ? -2 : -1)
    .join("/");

export default {
  panes: [
    {
      id: "specs",
      region: "side",
      order: 20,
      title: text.specs,
      Badge: DriftBadge,
      View: SpecsPane,
    },
  ],
  documents: [{ kind: SPEC, icon: BookText, title, View: SpecView }],
  commands: [
    {
      id: "specs.show",
      title: text.show,
      icon: BookText,
      keys: "$mod+Shift+S",
      at: ({ workspace }) => workspace && (() => showPane(workspace.id, "side", "specs")),
    },
  ],
} satisfies Contribution;
