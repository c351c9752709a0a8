import { useEffect, useState } from "react";
import type { Failure } from "../../../base/feedback/failure";
import { subscriptions } from "../../../host/client/calls";
import type { Job, WorkspaceId } from "../../../host/generated";
import { showPane } from "../../../model/layout";
import { useOverview } from "../../../model/overview";

export const keyOf = ({ chat, id }: Job) => `${chat}/${id}`;
export const isRunning = (job: Job) => job.state.kind === "running";
export const showJobs = (workspace: WorkspaceId) => showPane(workspace, "bottom", "jobs");

/** A workspace's jobs, newest first, kept current. */
export function useJobs(workspace: WorkspaceId): { jobs?: Job[]; failure?: Failure } {
  const [jobs, setJobs] = useState<Job[]>();
  const [failure, fail] = useState<Failure>();
  const chats = useOverview((overview) => overview.chats);
  useEffect(
    () =>
      subscriptions.follow(
        { kind: "jobs", workspace },
        {
          start: (state) => state.kind === "jobs" && setJobs(state.jobs),
          apply(event) {
            if (event.kind !== "job" || event.workspace !== workspace) return;
            const isOther = (job: Job) => keyOf(job) !== keyOf(event.job);
            setJobs((before = []) => [...before.filter(isOther), event.job]);
          },
          fail,
        },
      ),
    [workspace],
  );
  const kept = jobs?.filter((job) => job.chat in chats);
  return { jobs: kept?.sort((a, b) => b.startedAt - a.startedAt), failure };
}

export function useRunningJobs(workspace: WorkspaceId): Job[] {
  return useJobs(workspace).jobs?.filter(isRunning) ?? [];
}
