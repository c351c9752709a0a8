import {
  ArrowLeft,
  ArrowRight,
  Eye,
  GitCommitHorizontal,
  Info,
  ListTree,
  type LucideIcon,
  SquareFunction,
  Stethoscope,
} from "lucide-react";
import { lazily } from "../../../base/components/lazily";
import { toast } from "../../../base/feedback/toasts";
import type { Command, Contribution } from "../../../extension/slots";
import { BackAndForward } from "./BackAndForward";
import { useChecked, useDiagnostics } from "./Diagnostics";
import { goToDefinition, peek, showOrigin } from "./follow";
import { showHover } from "./Hover";
import { step } from "./history";
import { text } from "./messages";
import { type Target, targetAtCursor } from "./target";

const Gestures = lazily(async () => (await import("./Gestures")).Gestures);

type Name = "definition" | "peek" | "references" | "hover" | "origin";

const atCursor: [Name, string, LucideIcon, (target: Target) => unknown][] = [
  ["definition", "F12", SquareFunction, goToDefinition],
  ["peek", "Alt+F12", Eye, (target) => peek("definition", target)],
  ["references", "Shift+F12", ListTree, (target) => peek("references", target)],
  ["hover", "$mod+I", Info, showHover],
  ["origin", "Alt+KeyY", GitCommitHorizontal, showOrigin],
];

const IN_CODE = "[data-review], [data-viewer], [data-peek], [role=log]";

const onName = atCursor.map(
  ([name, keys, icon, run]): Command => ({
    id: `code.${name}`,
    title: text[name],
    icon,
    keys,
    within: IN_CODE,
    at() {
      const target = targetAtCursor();
      return (
        target &&
        (() => (target.word || name === "origin" ? run(target) : toast({ message: text.noName })))
      );
    },
  }),
);

const along = (way: "back" | "forward", keys: string, icon: LucideIcon): Command => ({
  id: `code.${way}`,
  title: text[way],
  icon,
  keys,
  // In a field these keys move by a word.
  within: `:is(${IN_CODE}):not(:has(textarea:focus, input:focus))`,
  at: ({ workspace }) => workspace && step(workspace.id, way),
});

export default {
  overlays: [{ id: "navigation", order: 10, View: Gestures }],
  fileHeader: [
    { id: "navigation", order: 0, View: ({ at }) => <BackAndForward workspace={at.workspace} /> },
  ],
  reviewActions: [{ id: "navigation", order: 0, View: BackAndForward }],
  lineNotes: [{ useInDiff: useDiagnostics }],
  commands: [
    ...onName,
    along("back", "Alt+ArrowLeft", ArrowLeft),
    along("forward", "Alt+ArrowRight", ArrowRight),
    {
      id: "code.problems",
      title: text.problems,
      icon: Stethoscope,
      at: ({ workspace }) => workspace && (() => useChecked.setState({ [workspace.id]: true })),
    },
  ],
} satisfies Contribution;
