import { CheckCheck, FileDiff } from "lucide-react";
import { useEffect, useLayoutEffect, useMemo, useState } from "react";
import { Button } from "../../../base/components/Button";
import { EmptyState } from "../../../base/components/EmptyState";
import { QueryView } from "../../../base/components/QueryView";
import { contributed } from "../../../extension/registry";
import { Slot } from "../../../extension/Slot";
import type { InWorkspace } from "../../../extension/slots";
import { SkippedFiles } from "../../../extension/views/changes/SkippedFiles";
import type { Review, WorkspaceId } from "../../../host/generated";
import { useChanges } from "../../../model/changes";
import { useNewCommentEditor } from "../comments/editor";
import { Overall } from "../comments/Overall";
import { useComments, usePresent } from "../comments/queries";
import { Crowded, FlagList } from "../flags/FlagList";
import { endOf, moveTo, readerOf, useReader } from "../reading/reader";
import { scope, useReview } from "../reading/scope";
import { TourBar, TourLead } from "../tour/TourBar";
import { Files } from "./Files";
import { showReview } from "./jump";
import { text } from "./messages";
import { Scroller } from "./NearView";
import styles from "./review.module.css";
import { Toolbar } from "./Toolbar";
import { useFileRows } from "./useFileRows";
import { WithChanges } from "./WithChanges";

export function ReviewPane({ workspace }: InWorkspace) {
  const { id } = workspace;
  const changes = useChanges(id);
  const query = useReview(id);
  const { kind } = scope.useValue(id);
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  useLayoutEffect(() => {
    readerOf(id).setState({ scroller });
    return () => readerOf(id).setState({ scroller: null });
  }, [id, scroller]);

  const wantsFocus = useReader(id, (reader) => reader.wantsFocus && !reader.popover);
  useEffect(() => {
    if (!wantsFocus || !scroller) return;
    readerOf(id).setState({ wantsFocus: false });
    // A command may have opened a comment box, which has the better claim.
    const active = document.activeElement;
    if (!(scroller.contains(active) && active instanceof HTMLTextAreaElement))
      scroller.focus({ preventScroll: true });
  }, [id, wantsFocus, scroller]);

  const bare = changes.error || (kind === "everything" && changes.data?.files.length === 0);
  const review = bare || query.error ? undefined : query.data;
  return (
    <div className={styles.pane} data-review>
      <Toolbar workspace={id} files={review?.files ?? []} />
      {review && <TourBar workspace={id} />}
      {review && !query.isPlaceholderData && <Caveat workspace={id} review={review} />}
      {!bare && <Slot views={contributed("reviewNotes")} props={{ workspace }} />}
      <section
        ref={setScroller}
        className={styles.review}
        aria-label={text.review}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls only what it can focus
        tabIndex={0}
        data-keeps-focus
      >
        <Scroller value={scroller}>
          {bare ? (
            <WithChanges workspace={workspace}>{() => null}</WithChanges>
          ) : (
            <QueryView query={query}>
              {(shown) =>
                shown.files.length === 0 ? (
                  <NothingInScope workspace={id} />
                ) : (
                  <Commented workspace={id} review={shown} settled={!query.isPlaceholderData} />
                )
              }
            </QueryView>
          )}
        </Scroller>
      </section>
      {!bare && <SkippedFiles skipped={changes.data?.skipped ?? []} />}
    </div>
  );
}

function Commented(props: { workspace: WorkspaceId; review: Review; settled: boolean }) {
  const { workspace } = props;
  const { files } = useFileRows(workspace, props.review.files);
  const review = useMemo(() => ({ ...props.review, files }), [props.review, files]);
  const now = usePresent(workspace);
  const held = useNewCommentEditor(workspace, "review")?.held;
  const all = useComments(workspace, review, held);
  const comments = useMemo(() => all.filter((it) => it.placed && it.line > 0), [all]);
  useLayoutEffect(() => {
    readerOf(workspace).setState({ review, comments, present: held ?? now });
    return () => readerOf(workspace).setState({ review: undefined });
  }, [workspace, review, comments, held, now]);
  return (
    <Files
      {...props}
      review={review}
      comments={comments}
      current={review.to === now?.snapshot}
      above={
        <>
          {review.crowded.map((folder) => (
            <Crowded key={folder.path} workspace={workspace} folder={folder} />
          ))}
          <FlagList workspace={workspace} review={review} />
          <Overall
            workspace={workspace}
            comments={all}
            pictured={files
              .filter((it) => it.binary && it.status !== "deleted")
              .map((it) => it.path)}
          />
          <TourLead workspace={workspace} review={props.review} />
        </>
      }
    />
  );
}

/** Says so when what is shown is not what would land. */
function Caveat({ workspace, review }: { workspace: WorkspaceId; review: Review }) {
  const now = useChanges(workspace).data?.snapshot;
  const editor = useNewCommentEditor(workspace, "review");
  const isPast = ["turn", "lastTurn", "step", "commit"].includes(scope.useValue(workspace).kind);
  const held = editor?.held && editor.held.snapshot !== now;
  if (!held && (review.to === now || !isPast)) return null;
  const back = () =>
    editor && moveTo(workspace, { path: editor.path, spot: endOf(editor.lines) }, "center");
  return (
    <p className={styles.caveat} role="status">
      {held ? text.held : text.past}
      <button type="button" onClick={held ? back : () => showReview(workspace)}>
        {held ? text.backToComment : text.showEverything}
      </button>
    </p>
  );
}

export function NothingInScope({ workspace }: { workspace: WorkspaceId }) {
  const kind = scope.useValue(workspace).kind === "sinceLooked" ? "sinceLooked" : "other";
  return (
    <EmptyState
      icon={kind === "sinceLooked" ? CheckCheck : FileDiff}
      title={text.nothingIn[kind]}
      hint={text.nothingInHint[kind]}
    >
      <Button onClick={() => showReview(workspace)}>{text.showEverything}</Button>
    </EmptyState>
  );
}
