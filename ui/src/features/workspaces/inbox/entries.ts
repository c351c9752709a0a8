// The inbox's tasks, each with what folds under it.
import type { WorkspaceSummary } from "../../../host/generated";
import { type AllSignals, signalsOf } from "../../../model/signals";
import { inInboxOrder } from "../../../model/status";

export interface Entry {
  key: string;
  /** The task, or the attempt that decides where its group is listed. */
  lead: WorkspaceSummary;
  /** The task's writers, or all the attempts. */
  below: WorkspaceSummary[];
  isGroup: boolean;
}

/** A group of attempts is not ready while one of them still works. */
function leadOf(attempts: WorkspaceSummary[]): WorkspaceSummary | undefined {
  const first = inInboxOrder(attempts)[0];
  const working = attempts.find(({ standing: status }) => status.kind === "working");
  return (first?.standing.kind === "ready" && working) || first;
}

/** The entries for tasks that are given newest first, in the inbox's order. */
export function entriesOf(tasks: WorkspaceSummary[], signals: AllSignals): Entry[] {
  const ids = new Set(tasks.map(({ workspace }) => workspace.id));
  const placeOf = ({ workspace }: WorkspaceSummary) => signalsOf(workspace.id, signals)?.attempt;
  const isPart = ({ parent }: WorkspaceSummary) => parent !== null && ids.has(parent);
  const parts = tasks.filter(isPart).reverse();
  const groups = new Map<string, WorkspaceSummary[]>();
  for (const task of tasks.filter((it) => !isPart(it))) {
    const key = placeOf(task)?.first ?? task.workspace.id;
    groups.set(key, [...(groups.get(key) ?? []), task]);
  }
  const withParts = (task: WorkspaceSummary): WorkspaceSummary[] => [
    task,
    ...parts.filter(({ parent }) => parent === task.workspace.id).flatMap(withParts),
  ];
  const byLead = new Map<WorkspaceSummary, Entry>();
  for (const [key, members] of groups) {
    const lead = leadOf(members);
    const isGroup = members.length > 1;
    members.sort((a, b) => (placeOf(a)?.number ?? 0) - (placeOf(b)?.number ?? 0));
    const below = members.flatMap(withParts).slice(isGroup ? 0 : 1);
    if (lead) byLead.set(lead, { key, lead, below, isGroup });
  }
  return inInboxOrder([...byLead.keys()]).flatMap((lead) => byLead.get(lead) ?? []);
}

/** The tasks that an entry's own row stands for. */
export const tasksOf = ({ lead, below, isGroup }: Entry): WorkspaceSummary[] =>
  isGroup ? below.filter(({ parent }) => !parent) : [lead];
