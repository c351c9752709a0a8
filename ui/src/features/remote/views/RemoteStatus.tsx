// What is added to the page while its host is across a network.
import { Server } from "lucide-react";
import { useEffect } from "react";
import { Button } from "../../../base/components/Button";
import { Spinner } from "../../../base/components/Spinner";
import { inWindow, remoteAddress, switchHost } from "../../../base/platform/where";
import { takeTokenFromAddress } from "../../../host/browser/token";
import { checkConnection, useIsDown } from "../../../host/transport/remoteHost";
import { useOverview } from "../../../model/overview";
import { isWaiting } from "../../../model/status";
import { FolderPicker } from "./FolderPicker";
import { text } from "./messages";
import styles from "./remote.module.css";

export function RemoteStatus() {
  const down = useIsDown();
  return (
    <>
      {down && (
        <div className={styles.down} role="status">
          <Spinner />
          <p>
            <strong>{text.reconnecting}</strong> {text.waiting}
          </p>
          <Button onClick={checkConnection}>{text.retryNow}</Button>
        </div>
      )}
      {remoteAddress !== null && (
        <footer className={styles.host}>
          <Server aria-hidden />
          <span className="truncate">{text.onHost(new URL(remoteAddress).host)}</span>
          <Button variant="quiet" onClick={() => switchHost(null)}>
            {text.leave}
          </Button>
        </footer>
      )}
      {!inWindow && <BrowserTab />}
      <FolderPicker />
    </>
  );
}

/** Says in the tab's title how many tasks wait for the person. */
function BrowserTab() {
  const waiting = useOverview(
    ({ workspaces, projects }) =>
      Object.values(workspaces)
        .filter(({ workspace }) => workspace.state === "present" && workspace.project in projects)
        .filter(isWaiting).length,
  );
  useEffect(() => {
    document.title = waiting > 0 ? `(${waiting}) Signalbox` : "Signalbox";
  }, [waiting]);
  useEffect(() => {
    // A link opened in a tab that shows this page already loads nothing.
    window.addEventListener("hashchange", takeTokenFromAddress);
    return () => window.removeEventListener("hashchange", takeTokenFromAddress);
  }, []);
  return null;
}
