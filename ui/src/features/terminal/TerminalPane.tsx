import { Plus, SquareTerminal } from "lucide-react";
import { useEffect, useRef } from "react";
import { Button } from "../../base/components/Button";
import { Dialog, DialogActions } from "../../base/components/Dialog";
import { EmptyState } from "../../base/components/EmptyState";
import { ErrorNotice, PaneError } from "../../base/components/ErrorNotice";
import { Loading } from "../../base/components/Spinner";
import { useAction } from "../../base/components/useAction";
import { reportFailure } from "../../base/feedback/toasts";
import type { InWorkspace } from "../../extension/slots";
import { text } from "./messages";
import { TerminalView } from "./TerminalView";
import { closeTerminal, openTerminal, useClosing, useTabs } from "./tabs";

export function TerminalPane({ workspace }: InWorkspace) {
  const { tabs, shown, failure } = useTabs(workspace.id);
  const open = useAction(() => openTerminal(workspace.id));
  const greeted = useRef(false);
  useEffect(() => {
    if (!tabs || greeted.current) return;
    greeted.current = true;
    if (tabs.length === 0) open.mutate();
  });
  if (failure) return <ErrorNotice failure={failure} />;
  if (shown) return <TerminalView key={shown.id} workspace={workspace.id} tab={shown} />;
  if (open.error) return <PaneError failure={open.error} onRetry={() => open.mutate()} />;
  if (!greeted.current || open.isPending) return <Loading label={text.loading} />;
  return (
    <EmptyState icon={SquareTerminal} title={text.emptyTitle} hint={text.emptyHint}>
      <Button icon={Plus} onClick={() => open.mutate()}>
        {text.open}
      </Button>
    </EmptyState>
  );
}

export function CloseBusy() {
  const closing = useClosing();
  if (!closing) return null;
  const dismiss = () => useClosing.setState(null, true);
  const { terminal, programs } = closing;
  return (
    <Dialog title={text.busyTitle} onClose={dismiss}>
      <p>{programs.length > 0 ? text.busy(programs) : text.perhapsBusy}</p>
      <DialogActions>
        <Button onClick={dismiss}>{text.keep}</Button>
        <Button
          variant="primary"
          onClick={() => [dismiss(), closeTerminal(terminal, true).catch(reportFailure)]}
        >
          {text.endAndClose}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
