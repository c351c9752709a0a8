import { Button } from "../../../base/components/Button";
import { Dialog, DialogActions } from "../../../base/components/Dialog";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { useAction } from "../../../base/components/useAction";
import styles from "./landing.module.css";
import { text } from "./messages";
import { type Ended, type NextStep, screenFor } from "./screens";

/** Scrolls output to its end, where a test run says what failed. */
function showEnd(output: HTMLElement | null) {
  output?.scrollTo(0, output.scrollHeight);
}

/** How an attempt to land ended, and the way on from there. */
export function Outcome(props: Ended) {
  const { title, explanation, evidence, details, next, alternative } = screenFor(props);
  const landed = props.ending.kind === "landed" || props.ending.kind === "pushed";
  const going = useAction(async (taken: NextStep) => taken.take());
  const isTaken = (each: NextStep) => going.isPending && going.variables.label === each.label;
  return (
    <Dialog title={title} onClose={props.onClose}>
      <p className={styles.explanation}>{explanation}</p>
      {evidence && (
        <pre
          className={styles.evidence}
          ref={props.ending.kind === "checkFailed" ? showEnd : undefined}
        >
          {evidence.trimEnd()}
        </pre>
      )}
      {details}
      {going.error && <ErrorNotice failure={going.error} />}
      <DialogActions sticky>
        <Button onClick={props.onClose}>{landed ? text.done : text.notNow}</Button>
        {alternative && (
          <Button
            busy={isTaken(alternative)}
            disabled={going.isPending}
            onClick={() => going.mutate(alternative)}
          >
            {alternative.label}
          </Button>
        )}
        {next && (
          <Button
            variant="primary"
            autoFocus={props.ending.kind === "landed"}
            busy={isTaken(next)}
            disabled={going.isPending}
            onClick={() => going.mutate(next)}
          >
            {next.label}
          </Button>
        )}
      </DialogActions>
    </Dialog>
  );
}
