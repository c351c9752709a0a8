import {
  ArrowDown,
  ArrowUp,
  Check,
  CheckCheck,
  ChevronsDownUp,
  Columns2,
  FileCode,
  GitCompare,
  Keyboard,
  type LucideIcon,
  MessageSquare,
  Pilcrow,
  Reply,
  Route,
  UnfoldVertical,
} from "lucide-react";
import type { Command } from "../../../extension/slots";
import type { WorkspaceId } from "../../../host/generated";
import { moveTo, readerOf } from "../reading/reader";
import { ignoreWhitespace, split } from "../reading/scope";
import { toggleTour, turnChapter } from "../tour/chapters";
import * as act from "./actions";
import { IN_REVIEW, resumeReview } from "./jump";
import { text } from "./messages";
import { byChange, byFile, byLine, extended, type Step } from "./moves";

const titles = {
  ...text.commands,
  split: text.split,
  whitespace: text.whitespace,
  keys: text.keys,
};

type Row<Subject> = [keyof typeof titles, string | undefined, LucideIcon, (it: Subject) => unknown];

const go =
  (move: typeof byLine, step: Step, seek: ScrollLogicalPosition) =>
  ({ workspace, outline, cursor }: act.Here) =>
    moveTo(workspace, move(outline, cursor, step), seek);

const atCursor: Row<act.Here>[] = [
  ["nextChange", "N", ArrowDown, act.nextChange],
  ["previousChange", "P", ArrowUp, go(byChange, -1, "start")],
  ["nextLine", "J", ArrowDown, go(byLine, 1, "nearest")],
  ["previousLine", "K", ArrowUp, go(byLine, -1, "nearest")],
  ["selectDown", "Shift+J", ArrowDown, go(extended, 1, "nearest")],
  ["selectUp", "Shift+K", ArrowUp, go(extended, -1, "nearest")],
  ["nextFile", "]", ArrowDown, go(byFile, 1, "start")],
  ["previousFile", "[", ArrowUp, go(byFile, -1, "start")],
  ["viewed", "V", Check, act.markAndGoOn],
  ["hunkViewed", "H", Check, act.markHunkAndGoOn],
  ["allViewed", undefined, CheckCheck, (at) => act.setViewed(at.workspace, at.files, true)],
  ["comment", "C", MessageSquare, act.comment],
  ["nextComment", ".", ArrowDown, (at) => act.toComment(at, 1)],
  ["previousComment", ",", ArrowUp, (at) => act.toComment(at, -1)],
  ["reply", "R", Reply, act.reply],
  ["dismiss", "D", Check, act.dismissComment],
  ["expand", "E", UnfoldVertical, act.expand],
  ["wholeFile", "Shift+E", UnfoldVertical, act.showWhole],
  ["fold", "X", ChevronsDownUp, act.toggleFold],
  ["open", "O", FileCode, act.openFile],
];

const anywhere: Row<WorkspaceId>[] = [
  ["scope", "S", GitCompare, (workspace) => readerOf(workspace).setState({ popover: "scope" })],
  ["tour", "T", Route, toggleTour],
  ["nextChapter", "Shift+}", ArrowDown, (workspace) => turnChapter(workspace, 1)],
  ["previousChapter", "Shift+{", ArrowUp, (workspace) => turnChapter(workspace, -1)],
  ["split", "U", Columns2, () => split.set(!split.get())],
  ["whitespace", "W", Pilcrow, () => ignoreWhitespace.set(!ignoreWhitespace.get())],
  ["keys", "Shift+?", Keyboard, (workspace) => readerOf(workspace).setState({ popover: "keys" })],
];

function command([name, keys, icon, run]: Row<WorkspaceId>): Command {
  return {
    id: `review.${name}`,
    title: titles[name],
    icon,
    keys,
    within: IN_REVIEW,
    at: ({ workspace }) =>
      workspace &&
      readerOf(workspace.id).getState().scroller !== null &&
      (() => {
        resumeReview(workspace.id);
        return run(workspace.id);
      }),
  };
}

export const reviewCommands: Command[] = [
  ...atCursor.map(([name, keys, icon, run]) =>
    command([
      name,
      keys,
      icon,
      (workspace) => {
        const at = act.here(workspace);
        return at && run(at);
      },
    ]),
  ),
  ...anywhere.map(command),
];
