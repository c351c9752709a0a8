import { Button } from "../components/Button";
import { Dialog, DialogActions } from "../components/Dialog";
import { showFile } from "../viewer/showFile";
import styles from "./history.module.css";
import { text } from "./messages";
import { useConflict } from "./steps";

const close = () => useConflict.setState(null, true);

export function ConflictDialog() {
  const conflict = useConflict();
  if (!conflict) return null;
  const open = (path: string) => {
    close();
    showFile(conflict.workspace, path);
  };
  return (
    <Dialog title={text.conflict} onClose={close}>
      <p className={styles.hint}>{text.conflictHint}</p>
      <div className={styles.paths}>
        {conflict.paths.map((path) => (
          <button key={path} type="button" className="truncate" onClick={() => open(path)}>
            {path}
          </button>
        ))}
      </div>
      <DialogActions>
        <Button onClick={close}>{text.close}</Button>
      </DialogActions>
    </Dialog>
  );
}
