import { ListTree, Search, WrapText } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { IconButton } from "../../../base/components/Button";
import { copy } from "../../../base/components/CopyButton";
import { Segments } from "../../../base/components/Segments";
import type { FileSpot } from "../../../extension/api";
import { useKeys } from "../../../extension/keyBindings";
import { contributed } from "../../../extension/registry";
import type { AtPath } from "../../../host/generated";
import { addToComposer } from "../../../model/chats";
import { useFocusOnShow } from "../../../model/layout";
import { openInEditor } from "../editor/open";
import type { CodeViewProps } from "./CodeView";
import { Header } from "./Header";
import { ImageView, isDrawing } from "./ImageView";
import { CodeView } from "./lazyCodeView";
import { text } from "./messages";
import { SelectionOffer, TypingOffer } from "./Offer";
import { Outline } from "./Outline";
import { Preview } from "./Preview";
import { type ShownText, useChangedLines, useColours } from "./queries";
import { quoted } from "./quote";
import {
  type FileActions,
  keepTopLine,
  openFiles,
  outlining,
  type Reader,
  type ReaderProps,
  type Selected,
  topLineOf,
  wrapping,
} from "./reading";
import { tabOfFile, useScrollTarget } from "./showFile";
import styles from "./viewer.module.css";

type Mode = "preview" | "source";

const isMarkdown = (path: string) => /\.(md|markdown)$/i.test(path);
const isData = (path: string) => /\.(csv|tsv|ipynb)$/i.test(path);
const isJson = (path: string) => /\.(geo)?json$/i.test(path);
/** The length up to which a file surely has a preview, in any script. */
const SURELY_PREVIEWED = 85_000;
const SETTLE_MS = 400;

const useNoNotes = () => [];
const useNoMarks = () => ({ marks: [], add: undefined });

export function TextFile(props: { at: AtPath; tab: string; content: ShownText }) {
  const { at, tab, content } = props;
  const { text: code, version, cut } = content;
  const { workspace, path } = at;
  const ownTab = tab === tabOfFile(path);
  const previewable = ownTab && [isMarkdown, isDrawing, isData, isJson].some((it) => it(path));
  const [mode, setMode] = useState<Mode>(() => {
    // JSON that has lines of its own reads as well as it is.
    const isReadable = isJson(path) && /\n./.test(code);
    const fits = isData(path) || (!cut && code.length < SURELY_PREVIEWED);
    return previewable && fits && !isReadable ? "preview" : "source";
  });
  const [reader, setReader] = useState<Reader | null>(null);
  const [topLine, setTopLine] = useState(() => topLineOf(at));
  const [selected, setSelected] = useState<Selected>({
    line: topLine,
    endLine: topLine,
    empty: true,
  });
  const [typed, setTyped] = useState(false);
  const [finds, setFinds] = useState(0);
  const useMarks = contributed("lineMarks")[0]?.useMarks ?? useNoMarks;
  const { marks, add } = useMarks(at);
  const useNotes = contributed("lineNotes").find((it) => it.useInFile)?.useInFile ?? useNoNotes;
  const notes = useNotes(at);

  // A reader can take a while to come, and the focus or a spot to go to must wait for it.
  const [wanted, setWanted] = useState<{ spot?: FileSpot }>();
  function want(of: Mode, spot?: FileSpot) {
    setMode(of);
    setWanted((before) => ({ spot: spot ?? before?.spot }));
    if (of === mode) return;
    setReader(null);
    setSelected({ line: topLine, endLine: topLine, empty: true });
    setFinds(0);
  }
  useEffect(() => {
    if (!reader || !wanted) return;
    if (wanted.spot) reader.goTo(wanted.spot);
    reader.focus();
    setWanted(undefined);
  }, [reader, wanted]);
  useFocusOnShow(tab, () => want(mode));
  const target = useScrollTarget((it) =>
    ownTab && it?.workspace === workspace && it.path === path ? it.spot : null,
  );
  const seek = useEffectEvent((spot: FileSpot) =>
    want(spot.line ? "source" : previewable ? "preview" : mode, spot),
  );
  useEffect(() => {
    if (!target) return;
    useScrollTarget.setState(null, true);
    seek(target);
  }, [target]);
  useEffect(() => {
    const timer = setTimeout(() => keepTopLine({ workspace, path }, topLine), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [workspace, path, topLine]);

  const actions: FileActions = {
    goTo: (spot) => want(isDrawing(path) ? "source" : mode, spot),
    find() {
      setMode("source");
      setFinds(finds + 1);
    },
    togglePreview: previewable ? () => want(mode === "source" ? "preview" : "source") : undefined,
    quote: () => addToComposer(workspace, quoted(path, selected, reader?.selectedText())),
    comment: () => add?.(selected.line, selected.endLine),
    commentOnSelection: selected.empty ? undefined : () => add?.(selected.line, selected.endLine),
    commentOnFile: () => add?.(0, 0),
    copy: cut ? undefined : () => copy(reader?.selectedText() || code),
    edit: () => openInEditor(at, selected.line),
  };
  const latest = useEffectEvent(() => actions);
  useEffect(() => {
    openFiles.set(tab, () => latest());
    return () => void openFiles.delete(tab);
  }, [tab]);

  const reading: ReaderProps = {
    // A line to go to, or one with a comment, may not have come yet.
    ref: cut ? null : setReader,
    at,
    notes: cut ? [] : [...marks, ...notes],
    startAt: topLine,
    onScrolled: setTopLine,
    onSelected(now) {
      setSelected(now);
      setTyped(false);
    },
    onTyping: () => setTyped(true),
  };
  const outlined = outlining.useValue();
  const source = (
    <Source
      {...reading}
      content={content}
      finds={finds}
      onLines={({ line, endLine }) => add?.(line, endLine)}
    />
  );
  return (
    <>
      {ownTab && (
        <Header at={at} line={selected.line}>
          <Controls mode={mode} onMode={previewable ? want : undefined} onFind={actions.find} />
        </Header>
      )}
      {content.replaced && <p className={styles.warning}>{text.notUtf8}</p>}
      <div className={styles.content}>
        <div className={styles.reader} data-reader>
          {mode === "source" ? (
            source
          ) : isDrawing(path) ? (
            <ImageView at={at} content={content} />
          ) : (
            <Preview {...reading} version={version} source={source} />
          )}
          {typed ? (
            <TypingOffer actions={actions} onClose={() => setTyped(false)} />
          ) : (
            !selected.empty && <SelectionOffer selected={selected} actions={actions} />
          )}
        </div>
        {outlined && (
          <Outline
            at={at}
            version={version}
            line={mode === "source" ? selected.line : topLine}
            onChoose={(line) => actions.goTo({ line })}
          />
        )}
      </div>
    </>
  );
}

function Source({
  content,
  ...props
}: ReaderProps & Pick<CodeViewProps, "finds" | "onLines"> & { content: ShownText }) {
  const colours = useColours(props.at, content, props.startAt);
  const { text: code, version } = content;
  const changed = useChangedLines(props.at);
  return (
    <CodeView
      {...props}
      {...changed}
      label={props.at.path}
      code={code}
      version={version}
      colours={colours}
    />
  );
}

function Controls(props: { mode: Mode; onMode?(mode: Mode): void; onFind?(): void }) {
  const keys = useKeys();
  const [wraps, outlined] = [wrapping.useValue(), outlining.useValue()];
  const modes = (["preview", "source"] as const).map((value) => ({
    value,
    label: text.modes[value],
  }));
  return (
    <>
      {props.onMode && (
        <Segments label={text.mode} value={props.mode} options={modes} onChange={props.onMode} />
      )}
      <IconButton
        icon={Search}
        label={text.findInFile}
        keys={keys("viewer.find")}
        onClick={props.onFind}
      />
      {props.mode === "source" && (
        <IconButton
          icon={WrapText}
          label={text.wrap}
          keys={keys("viewer.wrap")}
          aria-pressed={wraps}
          onClick={() => wrapping.set(!wraps)}
        />
      )}
      <IconButton
        icon={ListTree}
        label={text.outline}
        keys={keys("viewer.outline")}
        aria-pressed={outlined}
        onClick={() => outlining.set(!outlined)}
      />
    </>
  );
}
