// Where other panes speak of specs.
import { BookCheck, BookText, TriangleAlert } from "lucide-react";
import { MarkView } from "../../base/components/Mark";
import { filesOf, useHostQuery } from "../../host/client/queries";
import type { AtPath, Receipt, SpecRef, WorkspaceId } from "../../host/generated";
import { LinkToSpec } from "./InProse";
import { text } from "./messages";
import { useSpecReview } from "./queries";
import { showSpec } from "./showSpec";
import styles from "./specs.module.css";

const MAX_NAMED = 6;

/** The specs that govern a file, for the viewer's header. */
export function SpecsOfFile({ at }: { at: AtPath }) {
  const { data } = useHostQuery(filesOf(at.workspace), "spec.ofFile", at);
  const chips = data?.isSpec
    ? [{ path: at.path, title: text.asSpec, hint: undefined }]
    : data?.governing.map((spec) => ({ ...spec, hint: text.governedBy(spec.title) }));
  return chips?.slice(0, 2).map(({ path, title, hint }) => (
    <button
      key={path}
      type="button"
      className={styles.chip}
      title={hint}
      aria-label={hint}
      onClick={() => showSpec(at.workspace, path)}
    >
      <BookText aria-hidden />
      <bdi className="truncate">{title}</bdi>
    </button>
  ));
}

export function SpecsOfTurn({ receipt: { specs } }: { receipt: Receipt }) {
  const line = (label: string, named: SpecRef[], tone?: "warning") =>
    named.length > 0 && (
      <p className={styles.ofTurn}>
        <span className={styles.mark} data-tone={tone}>
          {label}
        </span>
        {named.slice(0, MAX_NAMED).map((spec) => (
          <LinkToSpec key={spec.path} id={spec.id} spec={spec} />
        ))}
        {named.length > MAX_NAMED && text.more(named.length - MAX_NAMED)}
      </p>
    );
  return (
    <>
      {line(text.touched, specs.touched)}
      {line(text.leftBehind, specs.drifted, "warning")}
    </>
  );
}

export function SpecsAtLanding({ workspace }: { workspace: WorkspaceId }) {
  const { drifted = [], confirmed = [], problems = [] } = useSpecReview(workspace).data ?? {};
  const titles = (specs: SpecRef[]) => specs.map((spec) => spec.title);
  return (
    <>
      {drifted.length > 0 && (
        <MarkView icon={TriangleAlert} tone="warning" word={text.landsDrifted(titles(drifted))} />
      )}
      {problems.length > 0 && (
        <MarkView icon={TriangleAlert} tone="bad" word={text.landsProblems(problems.length)} />
      )}
      {confirmed.length > 0 && (
        <MarkView icon={BookCheck} word={text.landsConfirmed(titles(confirmed))} />
      )}
    </>
  );
}
