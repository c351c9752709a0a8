import { Import } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import styles from "../../../base/components/settingsRows.module.css";
import { useAction } from "../../../base/components/useAction";
import { call } from "../../../host/client/calls";
import { text } from "./messages";

/** Offers the import while there is a `folder`. Its report stays when the offer goes. */
export function PiImport({ folder }: { folder: string | null }) {
  const run = useAction(() => call("provider.importPi", {}));
  const { data } = run;
  if (!folder && !data) return null;
  const names = [...new Set(data ? [...data.providers, ...data.keys] : [])];
  return (
    <section className={styles.card} aria-label={text.importPi}>
      <div className={styles.line}>
        <Import aria-hidden />
        {data ? (
          <div role="status">
            <strong>{names.length > 0 ? text.imported(names) : text.nothingImported}</strong>
            {data.defaultModel && <p>{text.newChatsUse(data.defaultModel)}</p>}
            {data.skipped.map(({ provider, reason }) => (
              <p key={provider + reason}>{text.skipped(provider, reason)}</p>
            ))}
          </div>
        ) : (
          <div>
            <strong>{text.piFound}</strong>
            <p>{text.piHint(folder ?? "")}</p>
          </div>
        )}
        {data ? (
          <Button onClick={run.reset}>{text.done}</Button>
        ) : (
          <Button busy={run.isPending} onClick={() => run.mutate()}>
            {text.importPi}
          </Button>
        )}
      </div>
      {run.error && <ErrorNotice failure={run.error} />}
    </section>
  );
}
