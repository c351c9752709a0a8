import { Button } from "../../../base/components/Button";
import { Dialog, DialogActions } from "../../../base/components/Dialog";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { useAction } from "../../../base/components/useAction";
import styles from "./landing.module.css";
import { text } from "./messages";
import { type Ended, screenFor, type Way } from "./screens";

/** A test run says what failed at its end. */
function showEnd(output: HTMLElement | null) {
  output?.scrollTo(0, output.scrollHeight);
}

/** How an attempt to land ended, and the way on from there. */
export function Outcome(props: Ended) {
  const { title, explanation, evidence, details, way, otherWay } = screenFor(props);
  const landed = props.ending.kind === "landed" || props.ending.kind === "pushed";
  const going = useAction(async (taken: Way) => taken.take());
  const isTaken = (each: Way) => going.isPending && going.variables.label === each.label;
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
        <Button once onClick={props.onClose}>
          {landed ? text.done : text.notNow}
        </Button>
        {otherWay && (
          <Button
            once
            busy={isTaken(otherWay)}
            disabled={going.isPending}
            onClick={() => going.mutate(otherWay)}
          >
            {otherWay.label}
          </Button>
        )}
        {way && (
          <Button
            variant="primary"
            once
            autoFocus={props.ending.kind === "landed"}
            busy={isTaken(way)}
            disabled={going.isPending}
            onClick={() => going.mutate(way)}
          >
            {way.label}
          </Button>
        )}
      </DialogActions>
    </Dialog>
  );
}
