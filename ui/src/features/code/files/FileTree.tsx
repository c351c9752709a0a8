import { useQueries } from "@tanstack/react-query";
import {
  ChevronDown,
  ChevronRight,
  Copy,
  File,
  FolderOpen,
  MessageSquare,
  Search,
  SquareArrowOutUpRight,
} from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { copy } from "../../../base/components/CopyButton";
import { EmptyState } from "../../../base/components/EmptyState";
import { type Choice, ContextMenu } from "../../../base/components/Menu";
import { QueryView } from "../../../base/components/QueryView";
import { Spinner } from "../../../base/components/Spinner";
import { type TreeRow, TreeRows } from "../../../base/components/TreeRows";
import { hostIsHere } from "../../../base/platform/where";
import type { InWorkspace } from "../../../extension/slots";
import { text as changes } from "../../../extension/views/changes/messages";
import { filesOf, hostQuery, useHostQuery } from "../../../host/client/queries";
import type { FileStatus, FolderEntry, RelPath, WorkspaceId } from "../../../host/generated";
import { addToComposer } from "../../../model/chats";
import { useFocusOnShow, visits } from "../../../model/layout";
import { openInEditor } from "../editor/open";
import { foldersAbove } from "../folders/above";
import { openAll, openFolders, useRevealed } from "../folders/open";
import { searchIn } from "../search/searchForm";
import { prepareCodeView } from "../viewer/lazyCodeView";
import { quoted } from "../viewer/quote";
import { currentFile, showFile } from "../viewer/showFile";
import styles from "./files.module.css";
import { marksOf } from "./marks";
import { text } from "./messages";

export function FileTree({ workspace: { id } }: InWorkspace) {
  useEffect(prepareCodeView, []);
  const root = useHostQuery(filesOf(id), "file.list", { workspace: id, path: "" });
  return (
    <QueryView query={root}>
      {(entries) =>
        entries.length > 0 ? (
          <Tree workspace={id} root={entries} />
        ) : (
          <EmptyState icon={FolderOpen} title={text.empty} hint={text.emptyHint} />
        )
      }
    </QueryView>
  );
}

type Row = FolderEntry & TreeRow & { loading: boolean; failed: boolean };

function useRows(workspace: WorkspaceId, root: FolderEntry[]): Row[] {
  const open = openFolders.useValue(workspace);
  const answers = useQueries({
    queries: open.map((path) => hostQuery(filesOf(workspace), "file.list", { workspace, path })),
  });
  const listings = new Map(open.map((path, index) => [path, answers[index]]));
  const flatten = (entries: FolderEntry[], depth: number): Row[] =>
    entries.flatMap((entry) => {
      const listing = entry.folder ? listings.get(entry.path) : undefined;
      const row = {
        ...entry,
        key: entry.path,
        depth,
        open: entry.folder ? Boolean(listing) : undefined,
        tip: listing?.error?.message ?? entry.path,
        loading: Boolean(listing?.isPending),
        failed: Boolean(listing?.error),
      };
      return [row, ...flatten(listing?.data ?? [], depth + 1)];
    });
  return flatten(root, 0);
}

function Tree({ workspace, root }: { workspace: WorkspaceId; root: FolderEntry[] }) {
  const rows = useRows(workspace, root);
  const changed = useHostQuery(filesOf(workspace), "workspace.changes", { workspace }).data?.files;
  const marks = useMemo(() => marksOf(changed ?? []), [changed]);
  const [cursor, setCursor] = useState<RelPath>();
  const tree = useRef<HTMLDivElement>(null);
  useFocusOnShow("files", () => tree.current?.focus());

  // The tree follows the file shown.
  visits.useValue(workspace);
  const shown = currentFile(workspace);
  useEffect(() => {
    if (!shown) return;
    openAll(workspace, foldersAbove(shown));
    setCursor(shown);
  }, [workspace, shown]);
  const revealed = useRevealed();
  useEffect(() => {
    if (revealed === null) return;
    useRevealed.setState(null, true);
    setCursor(revealed);
  }, [revealed]);

  function activate({ path, folder, open }: Row) {
    if (!folder) return showFile(workspace, path);
    const others = openFolders.get(workspace).filter((each) => !`${each}/`.startsWith(`${path}/`));
    return openFolders.set(open ? others : [...others, path], workspace);
  }

  const current = rows.find((row) => row.path === cursor);
  return (
    <ContextMenu choices={choicesFor(workspace, current)}>
      <div className={styles.tree}>
        <TreeRows
          ref={tree}
          label={text.files}
          rows={rows}
          cursor={cursor}
          onCursor={setCursor}
          onActivate={activate}
          nameOf={(row) => row.name}
        >
          {(row) => <Entry row={row} mark={marks.get(row.path)} />}
        </TreeRows>
      </div>
    </ContextMenu>
  );
}

function choicesFor(workspace: WorkspaceId, entry: FolderEntry | undefined): Choice[] {
  const { path = "", folder = true } = entry ?? {};
  const at = { workspace, path };
  return [
    hostIsHere && {
      icon: SquareArrowOutUpRight,
      label: text.openInEditor,
      onSelect: () => openInEditor(at),
    },
    folder && { icon: Search, label: text.searchHere, onSelect: () => searchIn(workspace, path) },
    path && {
      icon: MessageSquare,
      label: text.mention,
      onSelect: () => addToComposer(workspace, quoted(path)),
    },
    path && { icon: Copy, label: text.copyPath, onSelect: () => copy(path) },
  ].flatMap((choice) => choice || []);
}

function Entry({ row, mark }: { row: Row; mark: FileStatus | "inside" | undefined }) {
  const Icon = row.folder ? (row.open ? ChevronDown : ChevronRight) : File;
  const status =
    mark === "inside" ? { letter: "•", word: text.holdsChanges } : mark && changes.statuses[mark];
  return (
    <>
      {row.loading ? <Spinner /> : <Icon aria-hidden />}
      <bdi className={styles.name} data-mark={mark} data-ignored={row.ignored}>
        {row.name}
      </bdi>
      {row.failed && <span className={styles.problem}>{text.unreadable}</span>}
      {status && (
        <span className={styles.mark} data-mark={mark} role="img" aria-label={status.word}>
          {status.letter}
        </span>
      )}
    </>
  );
}
