// Which tasks the inbox lists: those of every project or of one, less what is filtered or aged out.
import { useEffect, useState } from "react";
import * as z from "zod/mini";
import { create } from "zustand";
import { pullRequestMark } from "../../../extension/views/signals/marks";
import type { ProjectId, WorkspaceSummary } from "../../../host/generated";
import { type Overview, useOverview } from "../../../model/overview";
import { remembered } from "../../../model/remembered";
import { type AllSignals, signalsOf } from "../../../model/signals";
import { headingFor, reasonOf } from "../../../model/status";
import { type Entry, entriesOf } from "./entries";
import { placeInStack } from "./RowSignals";

/** Whether the inbox has only the shown project's tasks. */
export const oneProject = remembered("inbox.oneProject", z.boolean(), false);

export const useFilter = create(() => "");

/** Tests a text for each word of a filter. */
export function matcher(filter: string) {
  const wanted = filter.toLowerCase().split(/\s+/);
  return (words: string) => wanted.every((word) => words.toLowerCase().includes(word));
}

/** The tasks of one project, or else of all, newest first. */
export function tasksIn({ projects, workspaces }: Overview, only?: ProjectId): WorkspaceSummary[] {
  return Object.values(workspaces)
    .filter(({ workspace: { project } }) => (only ? project === only : project in projects))
    .filter(({ workspace }) => workspace.kind !== "default" && workspace.state !== "archived")
    .sort((a, b) => b.workspace.createdAt - a.workspace.createdAt);
}

/** The entries that pass the filter, apart from those that settled long before `now`. */
export function listed(
  tasks: WorkspaceSummary[],
  signals: AllSignals,
  filter: string,
  now: number,
) {
  const overview = useOverview.getState();
  const { projects } = overview;
  const matches = matcher(filter);
  function passes(task: WorkspaceSummary) {
    const { id, title, branch, project } = task.workspace;
    const { request, requestProblem } = signalsOf(id, signals) ?? {};
    const words = [
      title,
      branch,
      projects[project]?.name,
      headingFor(task),
      reasonOf(task),
      request && pullRequestMark(request, requestProblem).word,
      placeInStack(overview, task.workspace),
    ];
    return matches(words.join(" "));
  }
  const all = entriesOf(tasks, signals).filter(
    ({ lead, below }) => !filter || [lead, ...below].some(passes),
  );
  const isOld = ({ lead: { agesOutAt } }: Entry) =>
    !filter && agesOutAt !== null && agesOutAt <= now;
  return { current: all.filter((entry) => !isOld(entry)), settled: all.filter(isOld) };
}

const AGEING_STEP = 10 * 60_000;

/** The time, as exactly as ageing out needs it. */
export function useRoughTime(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), AGEING_STEP);
    return () => clearInterval(timer);
  }, []);
  return now;
}
