import { ChevronDown, ChevronRight, FileCode } from "lucide-react";
import { memo, useMemo, useRef } from "react";
import { FileLabel } from "../changes/FileLabel";
import { DiffRows } from "../code/DiffRows";
import { rowsOf } from "../code/rows";
import { Answered } from "../components/Answered";
import { IconButton } from "../components/Button";
import { CopyButton } from "../components/CopyButton";
import { size } from "../language/format";
import type {
  DiffNote,
  FileChange,
  FileDiff,
  RelPath,
  SnapshotId,
  WorkspaceId,
} from "../protocol/generated";
import { useAnswer } from "../protocol/queries";
import { showFile } from "../viewer/showFile";
import { text } from "./messages";
import { NearView } from "./NearView";
import styles from "./review.module.css";

const LINE_HEIGHT = 20;
const HEADER_HEIGHT = 50;
const LINES_A_BLOCK = 60;

function guessBody(file: FileChange): number {
  const context = file.status === "modified" ? 7 : 0;
  return Math.max(2, file.added + file.removed + context) * LINE_HEIGHT;
}

export const guessHeight = (file?: FileChange) => HEADER_HEIGHT + (file ? guessBody(file) : 0);

interface Props {
  workspace: WorkspaceId;
  file: FileChange;
  from: SnapshotId;
  to: SnapshotId;
  folded: boolean;
  onFold(path: RelPath, folded: boolean): void;
}

export const FileSection = memo(function FileSection(props: Props) {
  const { workspace, file, from, to, folded } = props;
  const params = { workspace, path: file.path, oldPath: file.oldPath ?? undefined, from, to };
  const query = useAnswer("fixed", "diff.file", params, !folded);
  const ref = useRef<HTMLElement>(null);
  function toggle() {
    // Folding a file that is read halfway would otherwise leave the view far down in others.
    const header = ref.current?.firstElementChild;
    if (header instanceof HTMLElement && header.offsetTop > LINE_HEIGHT)
      ref.current?.scrollIntoView();
    props.onFold(file.path, !folded);
  }
  return (
    <article ref={ref} className={styles.file} aria-label={file.path}>
      <header>
        <button
          type="button"
          className={styles.fold}
          title={file.path}
          aria-expanded={!folded}
          onClick={toggle}
        >
          {folded ? <ChevronRight aria-hidden /> : <ChevronDown aria-hidden />}
          <FileLabel file={file} />
        </button>
        <CopyButton label={text.copyPath} value={file.path} />
        <IconButton
          icon={FileCode}
          label={text.openFile}
          disabled={file.status === "deleted"}
          onClick={() => showFile(workspace, file.path)}
        />
      </header>
      {!folded && (
        <div
          className={styles.body}
          style={{ height: query.isPending ? guessBody(file) : undefined }}
        >
          <Answered query={query}>{(diff) => <Body file={file} diff={diff} />}</Answered>
        </div>
      )}
    </article>
  );
});

function Body({ file, diff }: { file: FileChange; diff: FileDiff }) {
  const blocks = useMemo(() => {
    const rows = rowsOf(diff.hunks);
    return Array.from({ length: Math.ceil(rows.length / LINES_A_BLOCK) }, (_, block) =>
      rows.slice(block * LINES_A_BLOCK, (block + 1) * LINES_A_BLOCK),
    );
  }, [diff]);
  const notes = diff.notes.map(describe);
  if (file.oldPath !== null) notes.unshift(text.renamedFrom(file.oldPath));
  if (notes.length + blocks.length === 0) notes.push(text.noLines);
  return (
    <>
      {notes.map((note) => (
        <p key={note} className={styles.note}>
          {note}
        </p>
      ))}
      {blocks.map((rows, index) => (
        <NearView key={rows[0]?.key} guess={rows.length * LINE_HEIGHT} atOnce={index === 0}>
          <DiffRows rows={rows} />
        </NearView>
      ))}
    </>
  );
}

function describe(note: DiffNote): string {
  switch (note.kind) {
    case "binary":
      return text.binary;
    case "tooLarge":
      return text.tooLarge(size(note.limit));
    case "modeChanged":
      return text.modeChanged(note.from, note.to);
    case "lineEndingsChanged":
      return text.lineEndings;
    case "finalNewlineChanged":
      return note.present ? text.newlineAdded : text.newlineRemoved;
    case "byteOrderMarkChanged":
      return note.present ? text.markAdded : text.markRemoved;
    case "notUtf8":
      return text.notUtf8;
  }
}
