import type { Stage } from "../../../host/generated";

const PHASES = ["plan", "build", "check", "review"] as const;

type Phase = (typeof PHASES)[number];
type PhaseStatus = "ahead" | "here" | "passed" | "failed";

/** Each leg of the way with its mark. A check that the project lacks is left out once that is known. */
export function progressOf(stage: Stage): [Phase, PhaseStatus][] {
  const [at, mark] = placeOf(stage);
  const outcome = stage.kind === "ended" ? stage.ending : stage;
  const unchecked = "checked" in outcome && !outcome.checked;
  const marked = PHASES.map((phase, index): [Phase, PhaseStatus] => [
    phase,
    phase === at ? mark : index < PHASES.indexOf(at) ? "passed" : "ahead",
  ]);
  return marked.filter(([phase]) => !(unchecked && phase === "check"));
}

function placeOf(stage: Stage): [Phase, PhaseStatus] {
  switch (stage.kind) {
    case "planning":
    case "approval":
      return ["plan", "here"];
    case "building":
    case "fixing":
      return ["build", "here"];
    case "checking":
      return ["check", "here"];
    case "reviewing":
      return ["review", "here"];
    case "ended":
      return ENDS[stage.ending.kind];
  }
}

const ENDS = {
  clean: ["review", "passed"],
  findings: ["review", "failed"],
  checkFails: ["check", "failed"],
  noChanges: ["build", "failed"],
} satisfies Record<string, [Phase, PhaseStatus]>;
