import type { Messages } from "./messages";

/** An error as the person sees it. The host's fit this type only while each code has a lead line. */
export interface Failure {
  code: keyof Messages["leads"];
  message: string;
  hint: string | null;
}

function isFailure(thrown: unknown): thrown is Failure {
  return (
    typeof thrown === "object" &&
    thrown !== null &&
    !(thrown instanceof Error) &&
    "code" in thrown &&
    "message" in thrown
  );
}

/** Gives whatever was thrown the shape of the host's errors. */
export function failureOf(thrown: unknown): Failure {
  if (isFailure(thrown)) return thrown;
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  return { code: "internal", message, hint: null };
}
