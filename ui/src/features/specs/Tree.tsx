import { ChevronDown, ChevronRight } from "lucide-react";
import { type KeyboardEvent, useId, useState } from "react";
import * as z from "zod/mini";
import { VirtualRows } from "../../base/components/VirtualRows";
import type { RelPath, WorkspaceId } from "../../host/generated";
import { remembered } from "../../model/remembered";
import { DriftMark, ProblemMark, Status } from "./Marks";
import { text } from "./messages";
import type { Row } from "./rows";
import { showSpec, useCurrentSpec } from "./showSpec";
import styles from "./specs.module.css";

const MAX_INDENT = 8;

export const foldedSpecs = remembered("spec.folded", z.array(z.string()), []);

export function Tree(props: {
  workspace: WorkspaceId;
  rows: Row[];
  drifted: ReadonlySet<RelPath>;
}) {
  const { workspace, rows } = props;
  const current = useCurrentSpec(workspace);
  // The cursor follows the spec shown, until the keys move it.
  const [moved, setMoved] = useState<{ from?: RelPath; to?: RelPath }>({});
  const cursor = (moved.from === current ? moved.to : undefined) ?? current;
  const at = rows.findIndex(({ spec }) => spec.path === cursor);
  const id = useId();
  const moveTo = (row?: Row) => row && setMoved({ from: current, to: row.spec.path });

  function toggle(row: Row) {
    const others = foldedSpecs.get(workspace).filter((path) => path !== row.spec.path);
    foldedSpecs.set(row.open ? [...others, row.spec.path] : others, workspace);
    moveTo(row);
  }

  function onKeyDown(event: KeyboardEvent) {
    const row = rows[at];
    const parent = () =>
      rows.slice(0, at).findLast(({ spec }) => row && spec.depth < row.spec.depth);
    const action = new Map<string, () => unknown>([
      ["ArrowDown", () => moveTo(rows[at + 1])],
      ["ArrowUp", () => moveTo(rows[at - 1])],
      ["Home", () => moveTo(rows[0])],
      ["End", () => moveTo(rows.at(-1))],
      ["ArrowRight", () => (row?.open === false ? toggle(row) : moveTo(rows[at + 1]))],
      ["ArrowLeft", () => (row?.open ? toggle(row) : moveTo(parent()))],
      ["Enter", () => row && showSpec(workspace, row.spec.path)],
    ]).get(event.key);
    if (action) event.preventDefault();
    action?.();
  }

  return (
    <VirtualRows
      role="tree"
      aria-label={text.specs}
      aria-activedescendant={at < 0 ? undefined : `${id}${at}`}
      tabIndex={0}
      rows={rows}
      keyOf={({ spec }) => spec.path}
      reveal={at < 0 ? undefined : at}
      onKeyDown={onKeyDown}
    >
      {(row, index) => {
        const { spec, open } = row;
        return (
          // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree holds the focus and takes the keys
          <div
            id={`${id}${index}`}
            role="treeitem"
            className={styles.row}
            style={{ paddingLeft: Math.min(spec.depth, MAX_INDENT) * 12 }}
            title={spec.path}
            aria-level={spec.depth + 1}
            aria-expanded={open}
            aria-selected={index === at}
            data-faint={row.faint}
            onClick={() => {
              setMoved({});
              showSpec(workspace, spec.path);
            }}
          >
            <span
              className={styles.twist}
              aria-hidden
              onClick={(event) => {
                if (open === undefined) return;
                event.stopPropagation();
                toggle(row);
              }}
            >
              {open !== undefined && (open ? <ChevronDown /> : <ChevronRight />)}
            </span>
            <bdi className="truncate">{spec.title}</bdi>
            {spec.status && <Status status={spec.status} />}
            <span className={styles.marks}>
              {props.drifted.has(spec.path) && <DriftMark />}
              {spec.severity && <ProblemMark severity={spec.severity} />}
            </span>
          </div>
        );
      }}
    </VirtualRows>
  );
}
