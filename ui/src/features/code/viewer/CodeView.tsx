import { standardKeymap } from "@codemirror/commands";
import { diff } from "@codemirror/merge";
import {
  getSearchQuery,
  highlightSelectionMatches,
  openSearchPanel,
  type SearchQuery,
  search,
  searchKeymap,
} from "@codemirror/search";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  type ViewUpdate,
} from "@codemirror/view";
import {
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { createPortal } from "react-dom";
import { painted } from "../../../base/async/pause";
import { type FileSpot, features } from "../../../extension/api";
import { elementOf, useCodeSurface } from "../../../extension/codeSurfaces";
import { INVISIBLE, nameOf } from "../../../extension/views/diff/invisible";
import type { Run } from "../../../extension/views/diff/rows";
import type { Highlighted, SnapshotId } from "../../../host/generated";
import { changeMarks, setChanges } from "./changeMarks";
import { colouring, setColours } from "./colours";
import { editorTheme } from "./editorTheme";
import { FindBar } from "./FindBar";
import { selectLines } from "./gutter";
import { text } from "./messages";
import { type Reader, type ReaderProps, type Selected, wrapping } from "./reading";
import { UnderLine, underLines } from "./UnderLine";
import styles from "./viewer.module.css";

const wrap = new Compartment();
const wrapped = (on: boolean) => (on ? EditorView.lineWrapping : []);

function invisibleMark(code: number): HTMLElement {
  const mark = document.createElement("span");
  mark.className = "invisible-character";
  mark.dataset.name = nameOf(code);
  return mark;
}

const READING: Extension = [
  EditorState.readOnly.of(true),
  // Spans count every character, so a stray carriage return must stay one.
  EditorState.lineSeparator.of("\n"),
  EditorState.phrases.of(text.phrases),
  // The other keys of Find are commands, which can be rebound.
  keymap.of([
    ...searchKeymap.filter(({ key }) => key === "F3" || key === "Escape"),
    ...standardKeymap,
  ]),
  drawSelection(),
  highlightActiveLineGutter(),
  highlightSpecialChars({ specialChars: INVISIBLE, render: invisibleMark }),
  changeMarks,
  highlightSelectionMatches(),
  colouring,
  underLines,
  editorTheme,
  // Keeps the cursor clear of the bar that a selection brings up.
  EditorView.scrollMargins.of(() => ({ bottom: 64 })),
];

const lineNumbered = ({ doc }: EditorState, line: number) =>
  doc.line(Math.max(1, Math.min(line, doc.lines)));

function selectedIn({ doc, selection }: EditorState): Selected {
  const { from, to, empty } = selection.main;
  // A selection that ends at the start of a line does not take that line in.
  return { line: doc.lineAt(from).number, endLine: doc.lineAt(empty ? to : to - 1).number, empty };
}

/** The line nearest to `line` that holds a text at its column. */
function nearest({ doc }: EditorState, line: number, holds: FileSpot["holds"]): number {
  for (let away = 0; holds && away < doc.lines + line; away++) {
    const near = [line + away, line - away].filter((it) => it >= 1 && it <= doc.lines);
    const found = near.find((it) => doc.line(it).text.startsWith(holds.text, holds.from));
    if (found) return found;
  }
  return line;
}

function goTo(view: EditorView, { line = 1, columns = [0, 0], holds }: FileSpot) {
  const { from, to } = lineNumbered(view.state, nearest(view.state, line, holds));
  const [anchor, head] = [Math.min(from + columns[0], to), Math.min(from + columns[1], to)];
  view.dispatch({
    selection: { anchor, head },
    effects: EditorView.scrollIntoView(anchor, { y: "center" }),
  });
}

/** Updates the text by a diff, so the scroll position and the selection stay with their text. */
function follow(view: EditorView, before: string, now: string) {
  const changes = diff(before, now, { scanLimit: 5000, timeout: 50 }).map(
    ({ fromA, toA, fromB, toB }) => ({ from: fromA, to: toA, insert: now.slice(fromB, toB) }),
  );
  const place = view.scrollDOM.scrollTop > 0 ? view.scrollSnapshot() : undefined;
  const set = view.state.changes(changes);
  view.dispatch({ changes: set, effects: place?.map(set) });
}

export interface CodeViewProps extends Partial<ReaderProps> {
  label: string;
  code: string;
  version?: string;
  snapshot?: SnapshotId;
  colours?: Highlighted;
  /** What the task has changed. */
  changes?: Run[];
  /** Counts the times that Find was asked for. */
  finds?: number;
  /** Lines were chosen by their numbers. */
  onLines?(selected: Selected): void;
}

export function CodeView(props: CodeViewProps) {
  const { code, version = "", colours, finds = 0 } = props;
  const parent = useRef<HTMLDivElement>(null);
  const shown = useRef(code);
  const [view, setView] = useState<EditorView>();
  const [finding, setFinding] = useState<{ panel: HTMLElement; query: SearchQuery }>();
  const wraps = wrapping.useValue();

  const refuse = useEffectEvent(() => {
    props.onTyping?.();
    return true;
  });
  const onUpdate = useEffectEvent(({ selectionSet, docChanged, state }: ViewUpdate) => {
    if (selectionSet || docChanged) props.onSelected?.(selectedIn(state));
  });
  const onScroll = useEffectEvent((view: EditorView) => {
    const top = view.lineBlockAtHeight(view.scrollDOM.scrollTop);
    props.onScrolled?.(view.state.doc.lineAt(top.from).number);
  });
  const onLines = useEffectEvent((view: EditorView) => props.onLines?.(selectedIn(view.state)));
  const create = useEffectEvent(() => {
    const state = EditorState.create({
      doc: code,
      extensions: [
        EditorView.contentAttributes.of({ "aria-label": props.label, tabindex: "0" }),
        EditorView.domEventHandlers({
          keydown: ({ key }) => ["Backspace", "Delete", "Enter"].includes(key) && refuse(),
          beforeinput: () => refuse(),
          paste: () => refuse(),
          scroll: (_, view) => onScroll(view),
        }),
        EditorView.updateListener.of((update) => onUpdate(update)),
        lineNumbers({
          domEventHandlers: {
            mousedown: (view, line, event) => selectLines(view, line, event, () => onLines(view)),
          },
        }),
        // In a dialog no command runs.
        props.finds === undefined ? keymap.of([{ key: "Mod-f", run: openSearchPanel }]) : [],
        wrap.of(wrapped(wraps)),
        search({ createPanel: ({ state }) => findPanel(state, setFinding) }),
        READING,
      ],
    });
    const start = lineNumbered(state, props.startAt ?? 1).from;
    return new EditorView({
      parent: parent.current ?? undefined,
      state: state.update({ selection: { anchor: start } }).state,
      scrollTo:
        start > 0 ? EditorView.scrollIntoView(start, { y: "start", yMargin: 0 }) : undefined,
    });
  });

  useLayoutEffect(() => {
    const made = create();
    setView(made);
    return () => made.destroy();
  }, []);
  const [followed, setFollowed] = useState(version);
  useLayoutEffect(() => {
    if (view && shown.current !== code) follow(view, shown.current, code);
    if (view) shown.current = code;
    setFollowed(version);
  }, [view, code, version]);
  useLayoutEffect(() => {
    if (colours) view?.dispatch({ effects: setColours.of(colours) });
  }, [view, colours]);
  const { changes, at } = props;
  useEffect(() => view?.dispatch({ effects: setChanges.of(changes ?? []) }), [view, changes]);
  const surface = useCodeSurface({
    nameAt(node, offset) {
      if (!view || !at || !elementOf(node)?.closest(".cm-line")) return undefined;
      const place = view.posAtDOM(node, offset);
      const { number, from } = view.state.doc.lineAt(place);
      return { ...at, line: number, column: place - from + 1, snapshot: props.snapshot };
    },
    back({ line, column = 1 }) {
      if (at) features.showFile(at.workspace, at.path, { line, columns: [column - 1, column - 1] });
    },
  });
  useEffect(() => surface(parent.current), [surface]);
  useEffect(() => view?.dispatch({ effects: wrap.reconfigure(wrapped(wraps)) }), [view, wraps]);
  useEffect(() => {
    if (view && finds > 0) openSearchPanel(view);
  }, [view, finds]);
  useImperativeHandle<Reader | null, Reader | null>(
    props.ref,
    () => (view ? readerOf(view) : null),
    [view],
  );

  return (
    <>
      <div ref={parent} className={styles.code} data-commentable={Boolean(props.onLines)} />
      {view &&
        finding &&
        createPortal(<FindBar view={view} query={finding.query} />, finding.panel)}
      {view &&
        props.notes?.map(({ key, line, content }) => (
          <UnderLine key={key} view={view} line={line} version={followed}>
            {content}
          </UnderLine>
        ))}
    </>
  );
}

/** The first editor adds the style sheets and loads the font, which takes as long as a file may. */
export async function warmUp(): Promise<void> {
  const parent = document.body.appendChild(document.createElement("div"));
  parent.className = styles.rehearsal ?? "";
  parent.inert = true;
  const extensions = [READING, lineNumbers(), EditorView.lineWrapping];
  const view = new EditorView({ parent, doc: "a b\nc", extensions });
  await painted();
  view.destroy();
  parent.remove();
}

const readerOf = (view: EditorView): Reader => ({
  focus: () => view.focus(),
  goTo: (spot) => goTo(view, spot),
  selectedText: () =>
    view.state.sliceDoc(view.state.selection.main.from, view.state.selection.main.to),
});

/** An empty panel, for React to draw the window's own controls into. */
function findPanel(
  state: EditorState,
  show: (it?: { panel: HTMLElement; query: SearchQuery }) => void,
) {
  const panel = document.createElement("div");
  return {
    dom: panel,
    top: true,
    mount: () => show({ panel, query: getSearchQuery(state) }),
    update(update: ViewUpdate) {
      if (
        update.selectionSet ||
        update.docChanged ||
        getSearchQuery(update.state) !== getSearchQuery(update.startState)
      ) {
        show({ panel, query: getSearchQuery(update.state) });
      }
    },
    destroy: () => show(undefined),
  };
}
