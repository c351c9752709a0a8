import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Import } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice, Notice } from "../../../base/components/ErrorNotice";
import { QueryView } from "../../../base/components/QueryView";
import rows from "../../../base/components/settingsRows.module.css";
import { useAction } from "../../../base/components/useAction";
import { call } from "../../../host/client/calls";
import { hostQuery } from "../../../host/client/queries";
import { projectFolder, useOverview } from "../../../model/overview";
import { usePlace } from "../../../model/place";
import { AddServer } from "./AddServer";
import styles from "./mcp.module.css";
import { text } from "./messages";
import { ServerRow } from "./ServerRow";

export function McpSettings() {
  const place = usePlace();
  const folder = useOverview((all) => place.project && projectFolder(all, place.project.id)?.id);
  const workspace = place.workspace?.state === "present" ? place.workspace.id : folder;
  // The files may have been edited by hand since it was last shown.
  const listed = useQuery({
    ...hostQuery("mcp", "mcp.list", { workspace }),
    refetchOnMount: "always",
  });
  return (
    <QueryView query={listed}>
      {({ servers, problems, piFile, configPath }) => (
        <>
          <p className={styles.about}>{text.about}</p>
          <ul className={clsx("boxed", styles.servers)} aria-label={text.servers}>
            {servers.map((server) => (
              <ServerRow key={server.name} server={server} workspace={workspace} />
            ))}
          </ul>
          {problems.map(({ path, line, message }) => (
            <Notice
              key={message + path}
              tone="warning"
              message={`${path}:${line}`}
              hint={message}
            />
          ))}
          <AddServer workspace={workspace} first={servers.length === 0} />
          <PiImport file={piFile} />
          <p className={rows.note}>{text.keptIn(configPath)}</p>
        </>
      )}
    </QueryView>
  );
}

/** Offers to import pi's servers. Its report stays when the offer goes. */
function PiImport({ file }: { file: string | null }) {
  const run = useAction(() => call("mcp.importPi", {}));
  if (!file && !run.data) return null;
  return (
    <section className={styles.card} aria-label={text.importPi}>
      <div className={clsx(rows.line, styles.line)}>
        <Import aria-hidden />
        <div role="status">
          <strong>{run.data ? text.imported(run.data.servers) : text.piFound}</strong>
          {!run.data && <p>{file}</p>}
          {run.data?.skipped.map(({ name, reason }) => (
            <p key={name}>{text.skipped(name, reason)}</p>
          ))}
        </div>
        <Button busy={run.isPending} onClick={() => (run.data ? run.reset() : run.mutate())}>
          {run.data ? text.done : text.importPi}
        </Button>
      </div>
      {run.error && <ErrorNotice failure={run.error} />}
    </section>
  );
}
