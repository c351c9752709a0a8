import { ArrowUpFromLine, CloudOff, RefreshCw } from "lucide-react";
import { IconButton } from "../../../base/components/Button";
import { MarkView } from "../../../base/components/Mark";
import { reportFailure } from "../../../base/feedback/toasts";
import { moment } from "../../../base/i18n/format";
import type { Project } from "../../../host/generated";
import { useProjectSignals } from "../../../model/signals";
import { text } from "./messages";
import { sync, useSyncing } from "./sync";
import styles from "./sync.module.css";

/** How far the project folder's branch is ahead of its upstream, and behind it. */
export function SyncRow({ project: { id: project } }: { project: Project }) {
  const remote = useProjectSignals(project)?.remote;
  const asked = useSyncing((all) => all[project]);
  if (!remote) return null;
  const { upstream, isPublished, ahead, behind, fetchedAt, problem } = remote;
  const when = fetchedAt === null ? text.neverFetched : text.fetched(moment(fetchedAt));
  const act = (push: boolean) => ({
    busy: asked?.push === push,
    disabled: Boolean(asked),
    onClick: () => sync({ project, push }).catch(reportFailure),
  });
  return (
    <section className={styles.row} aria-label={text.remote}>
      <div title={[upstream, when, problem?.message].filter(Boolean).join("\n")}>
        <p>{isPublished ? text.standing(ahead, behind) : text.unpublished(upstream)}</p>
        {problem && <MarkView icon={CloudOff} tone="warning" word={text.cannotFetch} />}
      </div>
      {(ahead > 0 || !isPublished) && (
        <IconButton icon={ArrowUpFromLine} label={text.pushTo(upstream)} {...act(true)} />
      )}
      <IconButton icon={RefreshCw} label={text.syncWith(upstream)} {...act(false)} />
    </section>
  );
}
