import { size } from "../../../base/i18n/format";
import type { DiffNote, FileChange, FileDiff } from "../../../host/generated";
import styles from "./body.module.css";
import { text } from "./messages";

/** The notes that mean that the person has not seen the whole change. */
const WARNINGS: DiffNote["kind"][] = ["tooLarge", "cutShort", "longLines"];

/** What the lines do not show. */
export function Notes({ file, diff }: { file: FileChange; diff: FileDiff }) {
  const notes = diff.notes.filter(({ kind }) => !(diff.preview && kind === "cutShort"));
  const empty = notes.length + diff.hunks.length === 0 && !diff.before && !diff.after;
  return (
    <>
      {file.oldPath !== null && <p className={styles.note}>{text.renamedFrom(file.oldPath)}</p>}
      {file.oldPath === null && empty && <p className={styles.note}>{text.noLines}</p>}
      {notes.map((note) => (
        <Note key={note.kind} note={note} />
      ))}
    </>
  );
}

export function Note({ note, loading }: { note: DiffNote; loading?: boolean }) {
  return (
    <p className={styles.note} data-warning={!loading && WARNINGS.includes(note.kind)}>
      {loading ? text.loadingRest : describe(note)}
    </p>
  );
}

function describe(note: DiffNote): string {
  switch (note.kind) {
    case "binary":
      return text.binary;
    case "tooLarge":
      return text.tooLarge(size(note.limit));
    case "cutShort":
      return text.cutShort(note.lines);
    case "longLines":
      return text.longLines(note.limit);
    case "whitespaceHidden":
      return text.whitespaceHidden(note.lines);
    case "modeChanged":
      if (note.from === "100644" && note.to === "100755") return text.madeExecutable;
      if (note.from === "100755" && note.to === "100644") return text.madePlain;
      return text.modeChanged(note.from, note.to);
    case "lineEndingsChanged":
      return text.lineEndings;
    case "finalNewlineChanged":
      return note.present ? text.newlineAdded : text.newlineRemoved;
    case "byteOrderMarkChanged":
      return note.present ? text.markAdded : text.markRemoved;
    case "encodingChanged":
      return text.encodingChanged;
    case "link":
      return text.link;
    case "notUtf8":
      return text.notUtf8;
  }
}
