import {
  ArrowDownToLine,
  Copy,
  Eye,
  FileCode,
  ListTree,
  MessageSquare,
  MessageSquarePlus,
  Search,
  SquareArrowOutUpRight,
  SquareFunction,
  WrapText,
} from "lucide-react";
import { splitPath } from "../../../base/i18n/format";
import { hostIsHere } from "../../../base/platform/where";
import type { Command, Contribution, PaletteSource } from "../../../extension/slots";
import { call } from "../../../host/client/calls";
import { queries } from "../../../host/client/queries";
import { openPalette } from "../../../model/palette";
import { openInEditor } from "../editor/open";
import { PreloadCodeView } from "./lazyCodeView";
import { text } from "./messages";
import { currentFileActions, type FileActions, outlining, wrapping } from "./reading";
import { currentFile, showFile } from "./showFile";
import { flatSymbols, SYMBOL_ICONS } from "./symbols";
import { Viewer } from "./Viewer";

const onFile =
  (pick: (actions: FileActions) => (() => unknown) | undefined): Command["at"] =>
  ({ workspace }) => {
    const actions = workspace && currentFileActions(workspace.id);
    return actions && pick(actions);
  };

const symbols: PaletteSource = {
  id: "outline",
  order: 40,
  title: text.inThisFile,
  prefix: "@",
  onlyByPrefix: true,
  empty: text.noSymbols,
  async items({ workspace }) {
    const path = workspace && currentFile(workspace.id);
    if (!path) return [];
    const at = { workspace: workspace.id, path };
    const { version } = await call("file.version", at);
    const outline = await queries.fetchQuery({
      queryKey: ["outline", version, at],
      queryFn: () => call("file.outline", at),
      staleTime: Number.POSITIVE_INFINITY,
    });
    return flatSymbols(outline.symbols).map(
      ({ key, symbol: { name, detail, kind, line }, parent }) => ({
        id: key,
        label: name,
        detail: detail ?? parent,
        icon: SYMBOL_ICONS[kind],
        trailing: String(line),
        run: () => currentFileActions(workspace.id)?.goTo({ line }),
      }),
    );
  },
};

const lines: PaletteSource = {
  id: "line",
  order: 70,
  title: text.line,
  prefix: ":",
  onlyByPrefix: true,
  empty: text.typeLine,
  matched: () => "",
  items({ workspace }, query) {
    const path = workspace && currentFile(workspace.id);
    const [, line, column = 1] = query.match(/^(\d+)(?::(\d+)?)?$/) ?? [];
    if (!path || !Number(line)) return [];
    const at = Math.max(0, Number(column) - 1);
    const run = () => showFile(workspace.id, path, { line: Number(line), columns: [at, at] });
    return [
      { id: query, label: text.goToNumber(Number(line)), detail: path, icon: ArrowDownToLine, run },
    ];
  },
};

export default {
  documents: [
    { kind: "file", icon: FileCode, title: (path) => splitPath(path).name, View: Viewer },
  ],
  overlays: [{ id: "viewer", order: 0, View: PreloadCodeView }],
  paletteSources: [symbols, lines],
  commands: [
    {
      id: "viewer.find",
      title: text.findInFile,
      icon: Search,
      keys: "$mod+F",
      at: onFile(({ find }) => find),
    },
    {
      id: "viewer.line",
      title: text.goToLine,
      icon: ArrowDownToLine,
      keys: "Control+G",
      at: onFile(() => () => openPalette(":")),
    },
    {
      id: "viewer.symbol",
      title: text.goToSymbol,
      icon: SquareFunction,
      keys: "$mod+Shift+O",
      at: onFile(() => () => openPalette("@")),
    },
    {
      id: "viewer.outline",
      title: text.toggleOutline,
      icon: ListTree,
      keys: "Alt+KeyO",
      within: "[data-viewer]",
      at: onFile(() => () => outlining.set(!outlining.get())),
    },
    {
      id: "viewer.wrap",
      title: text.wrap,
      icon: WrapText,
      keys: "Alt+KeyZ",
      within: "[data-viewer]",
      at: onFile(() => () => wrapping.set(!wrapping.get())),
    },
    {
      id: "viewer.preview",
      title: text.togglePreview,
      icon: Eye,
      keys: "Alt+KeyV",
      within: "[data-viewer]",
      at: onFile(({ togglePreview }) => togglePreview),
    },
    {
      id: "viewer.quote",
      title: text.quote,
      icon: MessageSquare,
      keys: "$mod+L",
      at: onFile(({ quote }) => quote),
    },
    {
      id: "viewer.comment",
      title: text.commentOnLines,
      icon: MessageSquarePlus,
      keys: "Alt+KeyC",
      within: "[data-reader]",
      at: onFile(({ comment }) => comment),
    },
    {
      id: "viewer.commentOnSelection",
      title: text.commentOnSelection,
      icon: MessageSquarePlus,
      // With nothing selected, the letter is the start of something typed.
      keys: "C",
      within: "[data-reader]",
      at: onFile(({ commentOnSelection }) => commentOnSelection),
    },
    {
      id: "viewer.commentOnFile",
      title: text.commentOnFile,
      icon: MessageSquarePlus,
      at: onFile(({ commentOnFile }) => commentOnFile),
    },
    { id: "viewer.copy", title: text.copy, icon: Copy, at: onFile(({ copy }) => copy) },
    {
      id: "editor.open",
      title: text.openInEditor,
      icon: SquareArrowOutUpRight,
      keys: "$mod+E",
      at: ({ workspace }) =>
        hostIsHere &&
        workspace &&
        (currentFileActions(workspace.id)?.edit ??
          (() => openInEditor({ workspace: workspace.id, path: currentFile(workspace.id) ?? "" }))),
    },
  ],
} satisfies Contribution;
