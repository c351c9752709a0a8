import { File, FileSearch, Search, SquareFunction, TextSearch } from "lucide-react";
import { splitPath } from "../../../base/i18n/format";
import type { FileSpot } from "../../../extension/api";
import type { Contribution, PaletteSource } from "../../../extension/slots";
import { call } from "../../../host/client/calls";
import { documents, tabOf, visits } from "../../../model/layout";
import { openPalette } from "../../../model/palette";
import { showFile } from "../viewer/showFile";
import { SYMBOL_ICONS } from "../viewer/symbols";
import { text } from "./messages";
import { SearchPane } from "./SearchPane";
import { showSearch } from "./searchForm";

/** The line and column in `cart.ts:12:5`, as compilers and agents write them. */
const PLACE = /:(\d+)?(:\d*)?$/;

const files: PaletteSource = {
  id: "files",
  order: 20,
  title: text.fileNames,
  prefix: "/",
  empty: text.typeName,
  // The host has matched the folders.
  matched: (query) => query.replace(PLACE, "").replace(/^.*[/\\]/, ""),
  async items({ workspace: { id: workspace } = { id: "" } }, typed) {
    if (!workspace) return [];
    const query = typed.replace(PLACE, "");
    const [, line, column = ":1"] = typed.match(PLACE) ?? [];
    const at = Math.max(0, Number(column.slice(1)) - 1);
    const spot: FileSpot | undefined = Number(line)
      ? { line: Number(line), columns: [at, at] }
      : undefined;
    const open = documents.get(workspace).filter(({ kind }) => kind === "file");
    const recent = visits
      .get(workspace)
      .flatMap(({ tab }) => open.filter((it) => tabOf(it) === tab));
    const paths = query
      ? (await call("search.files", { workspace, query })).paths
      : recent.map(({ argument }) => argument);
    return paths.map((path) => {
      const { folder, name } = splitPath(path);
      const run = () => showFile(workspace, path, spot);
      return { id: path, label: name, detail: folder, keywords: folder, icon: File, run };
    });
  },
};

const symbols: PaletteSource = {
  id: "symbols",
  order: 35,
  title: text.symbols,
  prefix: "#",
  slow: true,
  empty: text.typeSymbol,
  async items({ workspace }, query) {
    if (!workspace || !query) return [];
    const { symbols, complete } = await call("search.symbols", { workspace: workspace.id, query });
    const items = symbols.map(({ name, kind, path, line }) => ({
      id: `${path}:${line}:${name}`,
      label: name,
      detail: `${path}:${line}`,
      icon: SYMBOL_ICONS[kind],
      run: () => showFile(workspace.id, path, line),
    }));
    return { items, partial: !complete };
  },
};

/** The selected text as a query, if it is short and on one line. */
function selection() {
  const query = getSelection()?.toString() ?? "";
  return /^.{1,200}$/.test(query) ? { query } : {};
}

export default {
  panes: [
    {
      id: "search",
      region: "side",
      icon: Search,
      order: 40,
      title: text.search,
      View: SearchPane,
    },
  ],
  paletteSources: [files, symbols],
  commands: [
    {
      id: "search.files",
      title: text.goToFile,
      icon: FileSearch,
      keys: "$mod+P",
      at: ({ workspace }) => workspace && (() => openPalette("/")),
    },
    {
      id: "search.symbols",
      title: text.goToSymbol,
      icon: SquareFunction,
      keys: "$mod+Shift+Y",
      at: ({ workspace }) => workspace && (() => openPalette("#")),
    },
    {
      id: "search.text",
      title: text.idle,
      icon: TextSearch,
      keys: "$mod+Shift+F",
      at: ({ workspace }) => workspace && (() => showSearch(workspace.id, selection())),
    },
  ],
} satisfies Contribution;
