// What the specs say beside code: in the viewer, beside a hunk, and above the review.
import { BookText } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { Button } from "../../base/components/Button";
import { Sentence } from "../../base/components/ErrorNotice";
import { reportFailure } from "../../base/feedback/toasts";
import type { DiffNote, InWorkspace, LineMark } from "../../extension/slots";
import { filesOf, useHostQuery } from "../../host/client/queries";
import type {
  AtPath,
  Drift,
  DriftedClaim,
  RelPath,
  SpecProblem,
  WorkspaceId,
} from "../../host/generated";
import { useChanges } from "../../model/changes";
import { askToUpdateSpecs, DriftActions } from "./DriftActions";
import { DriftMark, ProblemMark } from "./Marks";
import { text } from "./messages";
import styles from "./notes.module.css";
import { useSpecReview } from "./queries";
import { showSpec } from "./showSpec";

function Note(props: {
  label: string;
  calm?: boolean;
  head: ReactNode;
  actions: ReactNode;
  children: ReactNode;
}) {
  return (
    <aside className={styles.note} data-calm={props.calm} aria-label={props.label}>
      <div>
        <p className={styles.head}>{props.head}</p>
        {props.children}
      </div>
      <div className={styles.actions}>{props.actions}</div>
    </aside>
  );
}

function SpecButton({
  workspace,
  path,
  title,
}: {
  workspace: WorkspaceId;
  path: RelPath;
  title: string;
}) {
  return (
    <button
      type="button"
      className={styles.spec}
      title={path}
      onClick={() => showSpec(workspace, path)}
    >
      <BookText aria-hidden />
      <bdi className="truncate">{title}</bdi>
    </button>
  );
}

/** A spec's drift, or one claim of it, with the ways to answer it. */
export function DriftNote(props: {
  workspace: WorkspaceId;
  drift: Drift;
  claim?: DriftedClaim;
  confirmed?: boolean;
}) {
  const { workspace, drift, claim, confirmed } = props;
  const files =
    drift.claims.length === 0 && drift.files.length > 0 ? [text.changedFiles(drift.files)] : [];
  const lines = claim
    ? [claim.text]
    : [...drift.loosened, ...drift.claims.map((it) => it.text), ...files];
  const head = (
    <>
      <SpecButton workspace={workspace} {...drift} />
      <DriftMark confirmed={confirmed} />
      {claim ? (
        <span>{text.whatChanged(claim)}</span>
      ) : (
        drift.loosened.length > 0 && <span>{text.holdsLess}</span>
      )}
    </>
  );
  return (
    <Note
      label={claim ? text.claim : drift.title}
      calm={confirmed}
      head={head}
      actions={<DriftActions {...props} />}
    >
      {[...new Set(lines)].map((line) => (
        <p key={line}>{line}</p>
      ))}
    </Note>
  );
}

function ProblemNote({ workspace, problem }: { workspace: WorkspaceId; problem: SpecProblem }) {
  const head = (
    <>
      <ProblemMark severity={problem.severity} />
      <bdi>{`${problem.path}:${problem.line}`}</bdi>
    </>
  );
  const fix = () => askToUpdateSpecs(workspace, [], [problem]).catch(reportFailure);
  return (
    <Note label={text.problem} head={head} actions={<Button onClick={fix}>{text.fix}</Button>}>
      <Sentence>{problem.message}</Sentence>
    </Note>
  );
}

const keyOf = ({ path, line, message }: SpecProblem) => `${path}:${line}:${message}`;

export function useNotesInDiff({ workspace, path }: AtPath): DiffNote[] {
  const review = useSpecReview(workspace).data;
  // A deleted file's notes stand above the review.
  const isDeleted = useChanges(workspace).data?.files.some(
    (file) => file.path === path && file.status === "deleted",
  );
  return useMemo(() => {
    const claims = (drifts: Drift[] = [], confirmed = false) =>
      drifts.flatMap((drift) =>
        drift.claims
          .filter(({ file }) => file === path)
          .map((claim) => ({
            key: claim.mark,
            lines: claim.lines,
            oldLines: claim.oldLines,
            content: (
              <DriftNote workspace={workspace} drift={drift} claim={claim} confirmed={confirmed} />
            ),
          })),
      );
    const problems = (review?.problems ?? [])
      .filter((it) => it.path === path)
      .map(
        (problem): DiffNote => ({
          key: keyOf(problem),
          lines: [problem.line, problem.line],
          content: <ProblemNote workspace={workspace} problem={problem} />,
        }),
      );
    return [
      ...claims(isDeleted ? [] : review?.drifted),
      ...claims(review?.confirmed, true),
      ...problems,
    ];
  }, [review, workspace, path, isDeleted]);
}

/** Each claim, over the code that it names. */
export function useNotesInFile(at: AtPath): LineMark[] {
  const { data, isPlaceholderData } = useHostQuery(filesOf(at.workspace), "spec.ofFile", at);
  return (isPlaceholderData ? [] : (data?.claims ?? [])).map(
    ({ spec, line, name, text: words, lines, state }) => ({
      key: `${spec.path}:${line}#${name}`,
      line: (lines?.[0] ?? 1) - 1,
      content: (
        <aside className={styles.claimed} aria-label={text.claim}>
          <SpecButton workspace={at.workspace} {...spec} />
          <span className="truncate" title={words}>
            {words}
          </span>
          {state !== "fresh" && <DriftMark confirmed={state === "confirmed"} />}
        </aside>
      ),
    }),
  );
}

/** What has no hunk to stand beside: code that is held by less, and problems in other files. */
export function NotesOnReview({ workspace: { id } }: InWorkspace) {
  const { drifted = [], problems = [] } = useSpecReview(id).data ?? {};
  const files = useChanges(id).data?.files ?? [];
  const isShown = (path: RelPath) =>
    files.some((file) => file.path === path && file.status !== "deleted");
  const isChanged = (path: RelPath) =>
    files.some((file) => file.path === path || file.oldPath === path);
  const isAdrift = (drift: Drift) =>
    drift.claims.some(({ file }) => !isShown(file) && (isChanged(file) || isChanged(drift.path)));
  const drifts = drifted.filter((drift) => drift.loosened.length > 0 || isAdrift(drift));
  const elsewhere = problems.filter(({ path }) => !isShown(path));
  if (drifts.length + elsewhere.length === 0) return null;
  return (
    <div className={styles.above}>
      {drifts.map((drift) =>
        drift.loosened.length > 0 ? (
          <DriftNote key={drift.mark} workspace={id} drift={drift} />
        ) : (
          drift.claims
            .filter(({ file }) => !isShown(file))
            .map((claim) => (
              <DriftNote key={claim.mark} workspace={id} drift={drift} claim={claim} />
            ))
        ),
      )}
      {elsewhere.map((problem) => (
        <ProblemNote key={keyOf(problem)} workspace={id} problem={problem} />
      ))}
    </div>
  );
}
