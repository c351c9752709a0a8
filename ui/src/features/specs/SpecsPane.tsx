import { BookText, ChartPie, ListFilter, SearchX, Sparkles, Triangle } from "lucide-react";
import { useMemo, useState } from "react";
import { Button, IconButton } from "../../base/components/Button";
import { EmptyState } from "../../base/components/EmptyState";
import { Input } from "../../base/components/Field";
import { QueryView } from "../../base/components/QueryView";
import { reportFailure } from "../../base/feedback/toasts";
import type { InWorkspace } from "../../extension/slots";
import type { SpecRow, SpecTree, WorkspaceId } from "../../host/generated";
import { sendToAgent } from "../../model/chats";
import { text } from "./messages";
import { useSpecReview, useSpecTree } from "./queries";
import { matching, narrowed, unfolded } from "./rows";
import { showCoverage } from "./showSpec";
import styles from "./specs.module.css";
import { foldedSpecs, Tree } from "./Tree";

export function DriftBadge({ workspace }: InWorkspace) {
  const count = useSpecReview(workspace.id).data?.drifted.length ?? 0;
  return (
    count > 0 && (
      <Triangle className={styles.badge} role="img" aria-label={text.driftedCount(count)} />
    )
  );
}

export function SpecsPane({ workspace: { id } }: InWorkspace) {
  return (
    <QueryView query={useSpecTree(id)}>
      {(tree) =>
        tree.specs.length > 0 ? (
          <Specs workspace={id} tree={tree} />
        ) : (
          <EmptyState icon={BookText} title={text.none} hint={text.noneHint}>
            <Button onClick={() => sendToAgent(id, "/write-specs").catch(reportFailure)}>
              {text.skillNames["write-specs"]}
            </Button>
          </EmptyState>
        )
      }
    </QueryView>
  );
}

function Specs({ workspace, tree }: { workspace: WorkspaceId; tree: SpecTree }) {
  const { specs, problems, errors, warnings } = tree;
  const [filter, setFilter] = useState("");
  const [wantsMarked, setWantsMarked] = useState(false);
  const folded = foldedSpecs.useValue(workspace);
  const review = useSpecReview(workspace).data;
  const drifted = useMemo(() => new Set(review?.drifted.map((drift) => drift.path)), [review]);
  const hasMarks = problems.length + drifted.size > 0;
  const onlyMarked = wantsMarked && hasMarks;
  const rows = useMemo(() => {
    if (filter.trim() === "" && !onlyMarked) return unfolded(specs, new Set(folded));
    const matches = matching(filter);
    const isMarked = (spec: SpecRow) => Boolean(spec.severity) || drifted.has(spec.path);
    return narrowed(specs, (spec) => matches(spec) && (!onlyMarked || isMarked(spec)));
  }, [specs, folded, filter, onlyMarked, drifted]);
  const counts = [
    text.count(specs.length),
    errors > 0 && text.errors(errors),
    warnings > 0 && text.warnings(warnings),
    drifted.size > 0 && text.driftedCount(drifted.size),
  ];
  return (
    <div className={styles.pane}>
      <div className={styles.tools}>
        <Input
          aria-label={text.filter}
          placeholder={text.filter}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
          onKeyDown={(event) => event.key === "Escape" && setFilter("")}
        />
        <IconButton
          icon={ChartPie}
          label={text.showCoverage}
          onClick={() => showCoverage(workspace)}
        />
        {hasMarks && (
          <IconButton
            icon={ListFilter}
            label={text.onlyMarked}
            className={styles.toggle}
            aria-pressed={onlyMarked}
            onClick={() => setWantsMarked(!onlyMarked)}
          />
        )}
        {problems.length > 0 && (
          <IconButton
            icon={Sparkles}
            label={text.fixAll}
            onClick={() => sendToAgent(workspace, text.fixPrompt(problems)).catch(reportFailure)}
          />
        )}
      </div>
      <p className={styles.counts}>{counts.filter(Boolean).join(" · ")}</p>
      {rows.length > 0 ? (
        <Tree workspace={workspace} rows={rows} drifted={drifted} />
      ) : (
        <EmptyState icon={SearchX} title={text.noMatch} hint={text.noMatchHint} />
      )}
    </div>
  );
}
