// A model's opinion on a spec that has no claims.
import { useQuery } from "@tanstack/react-query";
import { create } from "zustand";
import { Button } from "../../base/components/Button";
import { Dialog, DialogActions } from "../../base/components/Dialog";
import { MarkView } from "../../base/components/Mark";
import { FailureNotice } from "../../extension/FailureNotice";
import { hostQuery } from "../../host/client/queries";
import type { Drift, WorkspaceId } from "../../host/generated";
import { text } from "./messages";
import styles from "./notes.module.css";

const useAsked = create<{ workspace: WorkspaceId; drift: Drift } | null>(() => null);

export const askForAdvice = (workspace: WorkspaceId, drift: Drift) =>
  useAsked.setState({ workspace, drift }, true);

export function AdviceDialog() {
  const asked = useAsked();
  return asked && <Advice {...asked} />;
}

function Advice({
  workspace,
  drift: { id, title, mark },
}: {
  workspace: WorkspaceId;
  drift: Drift;
}) {
  const ask = hostQuery("fixed", "spec.advise", { workspace, id });
  // It costs money, so the same words and code are asked about once.
  const { data, error, refetch } = useQuery({
    ...ask,
    queryKey: [...ask.queryKey, mark],
    gcTime: 60 * 60_000,
  });
  const close = () => useAsked.setState(null, true);
  return (
    <Dialog title={text.adviceOn(title)} onClose={close}>
      {error ? (
        <FailureNotice failure={error} onRetry={refetch} />
      ) : (
        !data && <MarkView word={text.advising} />
      )}
      {data?.contradictions.length === 0 && <p>{text.noContradiction}</p>}
      {data?.contradictions.map(({ sentence, hunk, why }) => (
        <section key={sentence + hunk} className={styles.contradiction}>
          <blockquote>{sentence}</blockquote>
          <pre>{hunk}</pre>
          <p>{why}</p>
        </section>
      ))}
      {data && (
        <p className={styles.aside}>{data.isPartial ? text.partialAdvice : text.onlyAdvice}</p>
      )}
      <DialogActions sticky>
        <Button onClick={close}>{text.done}</Button>
      </DialogActions>
    </Dialog>
  );
}
