import { useQueries } from "@tanstack/react-query";
import { ChevronDown, ChevronRight, File, FolderOpen } from "lucide-react";
import { type KeyboardEvent, useId, useState } from "react";
import * as z from "zod/mini";
import type { InWorkspace } from "../app/parts";
import { Answered } from "../components/Answered";
import { EmptyState } from "../components/EmptyState";
import { Spinner } from "../components/Spinner";
import { VirtualRows } from "../components/VirtualRows";
import { splitPath } from "../language/format";
import type { FolderEntry, RelPath, WorkspaceId } from "../protocol/generated";
import { asking, filesOf, useAnswer } from "../protocol/queries";
import { remembered } from "../state/remembered";
import { showFile } from "../viewer/showFile";
import styles from "./files.module.css";
import { text } from "./messages";

const openFolders = remembered("folders", z.array(z.string()), []);

export function FileTree({ workspace: { id } }: InWorkspace) {
  const root = useAnswer(filesOf(id), "file.list", { workspace: id, path: "" });
  return (
    <Answered query={root}>
      {(entries) =>
        entries.length > 0 ? (
          <Tree workspace={id} root={entries} />
        ) : (
          <EmptyState icon={FolderOpen} title={text.empty} hint={text.emptyHint} />
        )
      }
    </Answered>
  );
}

interface Row extends FolderEntry {
  depth: number;
  open: boolean;
  loading: boolean;
  problem: string | undefined;
}

function useRows(workspace: WorkspaceId, root: FolderEntry[]): Row[] {
  const open = openFolders.useValue(workspace);
  const answers = useQueries({
    queries: open.map((path) => asking(filesOf(workspace), "file.list", { workspace, path })),
  });
  const listings = new Map(open.map((path, index) => [path, answers[index]]));
  const flatten = (entries: FolderEntry[], depth: number): Row[] =>
    entries.flatMap((entry) => {
      const listing = entry.folder ? listings.get(entry.path) : undefined;
      const row = {
        ...entry,
        depth,
        open: Boolean(listing),
        loading: Boolean(listing?.isPending),
        problem: listing?.error?.message,
      };
      return [row, ...flatten(listing?.data ?? [], depth + 1)];
    });
  return flatten(root, 0);
}

function Tree({ workspace, root }: { workspace: WorkspaceId; root: FolderEntry[] }) {
  const rows = useRows(workspace, root);
  const [cursor, setCursor] = useState<RelPath>();
  const at = rows.findIndex((row) => row.path === cursor);
  const id = useId();

  function activate({ path, folder, open }: Row) {
    setCursor(path);
    if (!folder) return showFile(workspace, path);
    const others = openFolders.get(workspace).filter((each) => !`${each}/`.startsWith(`${path}/`));
    return openFolders.set(open ? others : [...others, path], workspace);
  }

  function onKeyDown(event: KeyboardEvent) {
    const row = rows[at];
    const move = (to: number) => setCursor(rows[to]?.path ?? cursor);
    const actions: Record<string, () => unknown> = {
      ArrowDown: () => move(at + 1),
      ArrowUp: () => move(at - 1),
      Home: () => move(0),
      End: () => move(rows.length - 1),
      ArrowRight: () => (row?.folder && !row.open ? activate(row) : move(at + 1)),
      ArrowLeft: () =>
        row && (row.open ? activate(row) : setCursor(splitPath(row.path).folder || row.path)),
      Enter: () => row && activate(row),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]?.();
  }

  return (
    <VirtualRows
      role="tree"
      aria-label={text.files}
      aria-activedescendant={at < 0 ? undefined : `${id}${at}`}
      tabIndex={0}
      rows={rows}
      keyOf={(row) => row.path}
      reveal={at < 0 ? undefined : at}
      onKeyDown={onKeyDown}
    >
      {(row, index) => {
        const Icon = row.folder ? (row.open ? ChevronDown : ChevronRight) : File;
        return (
          // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree holds the focus and takes the keys
          <div
            id={`${id}${index}`}
            role="treeitem"
            className={styles.entry}
            style={{ paddingLeft: 8 + row.depth * 12 }}
            title={row.problem ?? row.path}
            aria-level={row.depth + 1}
            aria-expanded={row.folder ? row.open : undefined}
            aria-selected={index === at}
            data-ignored={row.ignored}
            onClick={() => activate(row)}
          >
            {row.loading ? <Spinner /> : <Icon aria-hidden />}
            <bdi className="truncate">{row.name}</bdi>
            {row.problem && <span className={styles.problem}>{text.unreadable}</span>}
          </div>
        );
      }}
    </VirtualRows>
  );
}
