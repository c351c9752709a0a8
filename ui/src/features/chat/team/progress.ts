import type { Stage } from "../../../host/generated";

const LEGS = ["plan", "build", "check", "review"] as const;

type Leg = (typeof LEGS)[number];
type Standing = "ahead" | "here" | "passed" | "failed";

/** Each leg of the way with its mark. A check that the project lacks is left out once that is known. */
export function progressOf(stage: Stage): [Leg, Standing][] {
  const [at, mark] = placeOf(stage);
  const outcome = stage.kind === "ended" ? stage.ending : stage;
  const unchecked = "checked" in outcome && !outcome.checked;
  const marked = LEGS.map((leg, index): [Leg, Standing] => [
    leg,
    leg === at ? mark : index < LEGS.indexOf(at) ? "passed" : "ahead",
  ]);
  return marked.filter(([leg]) => !(unchecked && leg === "check"));
}

function placeOf(stage: Stage): [Leg, Standing] {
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
} satisfies Record<string, [Leg, Standing]>;
