import { Button } from "../../../base/components/Button";
import { Dialog, DialogActions } from "../../../base/components/Dialog";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { useAction } from "../../../base/components/useAction";
import { features } from "../../../extension/api";
import styles from "./history.module.css";
import { text } from "./messages";
import { type Refusal, useRefusal } from "./refusal";
import { undoTogether } from "./steps";

const close = () => useRefusal.setState(null, true);

/** Says why an undo, a redo or a revert changed nothing, and offers the ways on. */
export function ConflictDialog() {
  const refusal = useRefusal();
  return refusal && <Refused refusal={refusal} />;
}

function Refused({ refusal }: { refusal: Refusal }) {
  const { workspace, paths, laterSteps, tried } = refusal;
  const retrying = useAction(async (retry: () => Promise<void>) => {
    await retry();
    // Another refusal may have taken this one's place.
    if (useRefusal.getState() === refusal) close();
  });
  const open = (path: string) => {
    close();
    features.showFile(workspace, path);
  };
  return (
    <Dialog title={text.conflict} onClose={close}>
      <p className={styles.hint}>
        {laterSteps.length > 0 ? text.laterStepsHint(laterSteps.length) : text.ownEditsHint}
      </p>
      <div className={styles.paths}>
        {paths.map((path) => (
          <button key={path} type="button" className="truncate" onClick={() => open(path)}>
            {path}
          </button>
        ))}
      </div>
      {retrying.error && <ErrorNotice failure={retrying.error} />}
      <DialogActions>
        <Button onClick={close}>{text.close}</Button>
        {tried && (
          <Button
            disabled={retrying.isPending}
            onClick={() => retrying.mutate(() => tried.undo.perform([...tried.keep, ...paths]))}
          >
            {text.undoRest}
          </Button>
        )}
        {tried && laterSteps.length > 0 && (
          <Button
            variant="primary"
            disabled={retrying.isPending}
            onClick={() => retrying.mutate(() => undoTogether(tried.undo, laterSteps, tried.keep))}
          >
            {text.undoTogether}
          </Button>
        )}
      </DialogActions>
    </Dialog>
  );
}
