import { ChevronDown, ChevronRight, Eye, FileCode, MessageSquarePlus, Table } from "lucide-react";
import { memo, useEffect } from "react";
import { IconButton } from "../../../base/components/Button";
import { CopyButton } from "../../../base/components/CopyButton";
import { Tooltip } from "../../../base/components/Tooltip";
import { features } from "../../../extension/api";
import { useKeys } from "../../../extension/keyBindings";
import { FileLabel } from "../../../extension/views/changes/FileLabel";
import { commentOnFile } from "../comments/editor";
import { RevertFile } from "../history/Revert";
import { fold, moveTo, useReader } from "../reading/reader";
import { scope } from "../reading/scope";
import { here, openFile, setViewed } from "./actions";
import { FileBody, guessBody } from "./FileBody";
import type { FileProps } from "./FileLines";
import { CommentCount } from "./FileMarks";
import styles from "./file.module.css";
import { setDoneInChapter, useHunks } from "./hunks";
import { showReview } from "./jump";
import { text } from "./messages";
import { Readable, setReadable, useReadable } from "./Readable";
import { useDiffSurface } from "./useDiffSurface";

const FOLDED_HEIGHT = 49;

/** Estimates a section's height; without a file, that of a folded one. */
export const guessHeight = (file?: FileProps["file"]) =>
  FOLDED_HEIGHT + (file ? guessBody(file) : 0);

export const FileSection = memo(function FileSection(props: FileProps & { folded: boolean }) {
  const { workspace, file, comments, folded } = props;
  const { path } = file;
  const keys = useKeys();
  const atHeader = useReader(workspace, ({ cursor }) => cursor?.path === path && !cursor.spot);
  const sinceLooked = scope.useValue(workspace).kind === "sinceLooked";
  // Folding a file that is read halfway would otherwise leave the view far down in others.
  const stayAtHeader = () => moveTo(workspace, { path }, "nearest");
  const hunks = useHunks(props, false);
  const isViewed = file.viewed === "yes" || Boolean(file.hunks?.every((nth) => hunks[nth]?.viewed));
  useEffect(() => {
    if (file.hunks) setDoneInChapter(workspace, path, isViewed);
  }, [workspace, path, file.hunks, isViewed]);
  const readable = useReadable(workspace, file);
  const surface = useDiffSurface(props);
  function open() {
    const at = here(workspace, { path });
    if (at && !folded) openFile(at);
    else features.showFile(workspace, path);
  }
  return (
    <article ref={surface} className={styles.file} aria-label={path}>
      <header data-cursor={atHeader || undefined}>
        <button
          type="button"
          className={styles.fold}
          title={path}
          aria-expanded={!folded}
          onClick={() => {
            fold(workspace, file, !folded);
            stayAtHeader();
          }}
        >
          {folded ? <ChevronRight aria-hidden /> : <ChevronDown aria-hidden />}
          <FileLabel file={file} />
          {file.generated && <span className={styles.tag}>{text.generated}</span>}
          <CommentCount count={comments.length} />
        </button>
        {file.viewed === "stale" && !sinceLooked && (
          <button
            type="button"
            className={styles.stale}
            title={text.staleHint}
            onClick={() => showReview(workspace, path, { kind: "sinceLooked" })}
          >
            {text.stale}
          </button>
        )}
        {file.viewed === "partly" && !isViewed && <span className={styles.tag}>{text.partly}</span>}
        <span className={styles.tools}>
          {readable !== undefined && (
            <IconButton
              icon={Table}
              label={text.readable}
              aria-pressed={readable}
              onClick={() => setReadable(workspace, path, !readable)}
            />
          )}
          {/\.(md|markdown)$/i.test(path) && file.status !== "deleted" && (
            <IconButton
              icon={Eye}
              label={text.rendered}
              onClick={() => features.showFile(workspace, path, { anchor: "" })}
            />
          )}
          <IconButton
            icon={MessageSquarePlus}
            label={text.commentOnFile}
            onClick={() => {
              fold(workspace, file, false);
              commentOnFile({ workspace, path }, "review");
            }}
          />
          <span className={styles.copy}>
            <CopyButton label={text.copyPath} value={path} />
          </span>
          {props.current && (
            <RevertFile workspace={workspace} file={file} from={props.from} to={props.to} />
          )}
          <IconButton
            icon={FileCode}
            label={text.openFile}
            keys={keys("review.open")}
            disabled={file.status === "deleted"}
            onClick={open}
          />
        </span>
        <Tooltip label={text.commands.viewed} keys={keys("review.viewed")}>
          <label className={styles.viewed}>
            <input
              type="checkbox"
              className="checkbox"
              checked={isViewed}
              onChange={({ target }) => {
                setViewed(workspace, [file], target.checked);
                stayAtHeader();
                target.closest("section")?.focus({ preventScroll: true });
              }}
            />
            {text.viewed}
          </label>
        </Tooltip>
      </header>
      {!folded && (readable ? <Readable {...props} /> : <FileBody {...props} />)}
    </article>
  );
});
