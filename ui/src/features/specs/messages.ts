import { counted, translated } from "../../base/i18n/catalogue";
import type { Drift, DriftedClaim, SpecProblem } from "../../host/generated";
import { driftList, someFiles } from "./lists";

const english = {
  specs: "Specs",
  show: "Show the specs",
  filter: "Filter specs",
  none: "No specs yet",
  noneHint:
    "Specs keep the reasons beside the code. Agents read them, and you hear when they stop being true.",
  noMatch: "No spec matches",
  noMatchHint: "The filter looks at titles, ids, paths, statuses and tags.",
  count: (specs: number) => counted(specs, "spec"),
  onlyMarked: "Show only the specs that need attention",
  errors: (count: number) => counted(count, "error"),
  warnings: (count: number) => counted(count, "warning"),
  driftedCount: (count: number) => `${count.toLocaleString("en")} drifted`,
  severities: { error: "Has an error", warning: "Has a warning" },
  fix: "Ask the agent to fix",
  fixAll: "Ask the agent to fix every problem",
  fixPrompt: (problems: SpecProblem[]) =>
    `Fix these problems, keeping what each spec means. Where code breaks a rule, change the code. Then run spec_validate.\n\n${problems
      .map(({ path, line, message }) => `- ${path}:${line}: ${message}`)
      .join("\n")}`,
  line: (line: number) => `Line ${line}`,

  view: "View",
  views: { preview: "Preview", source: "Source", graph: "Graph" },
  back: "Back to the spec before",
  relations: {
    parent: "Parent",
    dependsOn: "Depends on",
    references: "References",
    implements: "Implements",
    mentions: "Mentions",
  },
  backlinks: {
    parent: "Children",
    dependsOn: "Needed by",
    references: "Referenced by",
    implements: "Implemented by",
    mentions: "Mentioned by",
  },
  labels: "Topics",
  missing: (id: string) => `No spec has the id ${id}`,
  moreBacklinks: (count: number) => `${counted(count, "more spec links", "more specs link")} here.`,
  governs: (files: number) => `Governs ${counted(files, "file")}`,
  governsNothing: "It governs no files, so it never drifts.",
  more: (count: number) => `and ${count.toLocaleString("en")} more`,
  noBody: "It has no text yet.",
  picture: "Parents and dependencies",
  drawing: "Drawing the graph",
  reach: "How far to look",
  reaches: { near: "Its own links", far: "Wider" },
  leftOut: (count: number) => `${count.toLocaleString("en")} more not shown`,

  drifted: "drifted",
  confirmed: "still true",
  confirmedMessage: "You said that this spec is still true. Landing records that in the commit.",
  confirmedInFolder: (id: string) =>
    `You said that this spec is still true. To tell others, add “Spec-Confirmed: ${id}” to your next commit.`,
  update: "Update the spec",
  updatePrompt: (drifted: Drift[]) =>
    `This code changed, and the specs that hold it did not. Read the changes, and edit each spec so that it is true again; where a sentence is quoted, edit that sentence and keep its link. Change no code. If a spec needs no edit, say why.\n\n${driftList(drifted)}`,
  stillTrue: "Still true",
  landsDrifted: (titles: string[]) =>
    `Drifted, neither updated nor confirmed: ${titles.join(", ")}`,
  landsConfirmed: (titles: string[]) => `Will be recorded as still true: ${titles.join(", ")}`,
  updateClaim: "Update",
  relink: "Follow the code",
  claim: "Claim",
  problem: "Spec problem",
  rule: "rule",
  claimsAndRules: "Claims and rules",
  claimStates: {
    fresh: "fresh",
    drifted: "drifted",
    confirmed: "still true",
    unresolved: "no target",
  },
  whatChanged: ({ target, lines, movedTo }: DriftedClaim) =>
    `${target.slice(target.indexOf("#") + 1)} ${movedTo ? `is now ${movedTo}` : lines ? "changed" : "is gone"}`,
  changedFiles: (files: string[]) =>
    `${counted(files.length, "file")} changed, and this spec did not: ${someFiles(files, 5)}`,
  holdsLess: "This change leaves code held by less",
  landsProblems: (count: number) =>
    `${counted(count, "broken rule or spec error", "broken rules or spec errors")}`,
  advise: "Ask a model whether the changes contradict it",
  adviceOn: (title: string) => `Do the changes contradict ${title}?`,
  advising: "The model is reading the spec and the diff…",
  noContradiction: "The model found no sentence that they contradict.",
  onlyAdvice: "This is a model's opinion, and confirms nothing.",
  partialAdvice: "The model saw only the start of them. This is its opinion, and confirms nothing.",
  done: "Done",
  coverage: "Spec coverage",
  showCoverage: "Show the spec coverage",
  covered: (held: number, sources: number) =>
    `A spec governs or names ${held.toLocaleString("en")} of ${counted(sources, "source file")}.`,
  ungoverned: (files: number) => `${counted(files, "file")} that no spec holds`,
  withoutClaims: (specs: number) => `${counted(specs, "spec")} without claims`,
  addClaims: "Add claims",
  awaitsApproval: "The agent can write only its task spec, until you approve that.",
  leave: "Go on without one",
  readTaskSpec: "Read it",
  approve: "Approve",
  acceptance: "Acceptance points",
  accepted: (ticked: number, of: number) => `Acceptance: ${ticked} of ${of}`,
  changedSinceApproval: "The task spec has changed since you approved it.",
  taskSpecGone: "The task spec was deleted after you approved it.",
  approveChange: "Approve the change",
  takeBack: "Take it back",
  groupBySpec: "Group by spec",
  noSpec: "No spec",
  touched: "Specs edited",
  leftBehind: "Drifted",
  governedBy: (title: string) => `Governed by the spec ${title}`,
  asSpec: "Open as a spec",
  makeTask: "Make a task",

  skills: "Ways to begin",
  skillNames: {
    "write-specs": "Write specs",
    "new-project": "New project",
    "spec-first": "Spec first",
    "audit-specs": "Audit specs",
    remember: "Remember",
  },
  skillHints: {
    "write-specs": "Write specs for the code as it is, without changing it",
    "new-project": "Start a new project from a short interview",
    "spec-first": "Agree on a task spec before any code is written",
    "audit-specs": "Compare the specs with the code, and list the gaps",
    remember: "Turn your corrections into lasting rules",
  },
};

export type Messages = typeof english;
export const text = translated(
  english,
  import.meta.glob<Messages>("./messages.*.ts", { eager: true, import: "default" }),
);
