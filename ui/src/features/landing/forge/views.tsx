import { CircleDot, GitPullRequest } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { lazily } from "../../../base/components/lazily";
import { Spinner } from "../../../base/components/Spinner";
import { useAction } from "../../../base/components/useAction";
import { reportFailure } from "../../../base/feedback/toasts";
import type { FailureProps } from "../../../extension/slots";
import type { ForgeItem, Project } from "../../../host/generated";
import type { Place } from "../../../model/place";
import { openSettings } from "../../../model/settingsDialog";
import { useAllSignals, useProjectSignals } from "../../../model/signals";
import styles from "./forge.module.css";
import { text } from "./messages";
import { checkOut, pick, usePicking } from "./picking";

const Picker = lazily(async () => (await import("./Picker")).Picker);

export function Picking({ project }: Place) {
  const list = usePicking();
  return project && list && <Picker project={project.id} list={list} />;
}

export function HomeLinks({ project }: { project: Project }) {
  if (!useProjectSignals(project.id)?.remote) return null;
  return (
    <>
      <Button variant="quiet" icon={CircleDot} onClick={() => pick("issue")}>
        {text.lists.issue.command}
      </Button>
      <Button variant="quiet" icon={GitPullRequest} onClick={() => pick("request")}>
        {text.lists.request.command}
      </Button>
    </>
  );
}

export function SignIn({ failure }: FailureProps) {
  function go() {
    pick(null);
    openSettings("forges");
  }
  return (
    <ErrorNotice failure={{ ...failure, hint: null }}>
      <Button onClick={go}>{text.signIn}</Button>
    </ErrorNotice>
  );
}

/** The pull requests that wait for the person's review. */
export function ReviewRequests({
  projects,
  matches,
}: {
  projects: Project[];
  matches(words: string): boolean;
}) {
  const signals = useAllSignals();
  const waiting = projects
    .flatMap(
      (project) => signals[project.id]?.reviewRequests.map((item) => ({ project, item })) ?? [],
    )
    .filter(({ project, item }) =>
      matches(`${item.title} ${item.author} #${item.number} ${project.name}`),
    );
  if (waiting.length === 0) return null;
  return (
    <>
      <h2>{text.reviewRequested}</h2>
      {waiting.map((each) => (
        <Requested
          key={`${each.project.id} ${each.item.url}`}
          {...each}
          names={projects.length > 1}
        />
      ))}
    </>
  );
}

function Requested({
  project,
  item,
  names,
}: {
  project: Project;
  item: ForgeItem;
  names: boolean;
}) {
  const open = useAction(() => checkOut(project.id, String(item.number)).catch(reportFailure));
  return (
    <button
      type="button"
      className={styles.requested}
      title={item.title}
      disabled={open.isPending}
      onClick={() => open.mutate()}
    >
      {open.isPending ? <Spinner /> : <GitPullRequest aria-hidden />}
      <bdi className="truncate">{item.title}</bdi>
      <span className="truncate">
        {[`#${item.number}`, item.author, names && project.name].filter(Boolean).join(" · ")}
      </span>
    </button>
  );
}
