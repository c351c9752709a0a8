import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { QueryView } from "../../../base/components/QueryView";
import { Scrollable } from "../../../base/components/Scrollable";
import { useFollowEnd } from "../../../base/components/useFollowEnd";
import { useHostQuery } from "../../../host/client/queries";
import type { McpServer, McpTool, WorkspaceId } from "../../../host/generated";
import styles from "./mcp.module.css";
import { text } from "./messages";

/** A server's tools or its log, one at a time. */
export function ServerDetails(props: { server: McpServer; workspace: WorkspaceId | undefined }) {
  const { name, tools } = props.server;
  const [shown, setShown] = useState<"tools" | "log">();
  const log = useHostQuery("mcp", "mcp.log", { workspace: props.workspace, name }, shown === "log");
  const toggle = (part: typeof shown, label: string) => (
    <button
      type="button"
      aria-expanded={shown === part}
      onClick={() => setShown(shown === part ? undefined : part)}
    >
      <ChevronRight aria-hidden />
      {label}
    </button>
  );
  return (
    <div className={styles.under}>
      <div className={styles.toggles}>
        {tools.length > 0 && toggle("tools", text.toolCount(tools.length))}
        {toggle("log", text.log)}
      </div>
      {shown === "tools" && tools.length > 0 && <Tools tools={tools} />}
      {shown === "log" && <QueryView query={log}>{(said) => <Log said={said.text} />}</QueryView>}
    </div>
  );
}

function Tools({ tools }: { tools: McpTool[] }) {
  return (
    <Scrollable className={styles.tools}>
      {tools.map(({ name, description, readOnly }) => (
        <p key={name}>
          <code className="truncate">{name}</code>
          <span className="truncate" title={description}>
            {description}
          </span>
          <span data-asks={!readOnly}>{readOnly ? text.readOnly : text.asksFirst}</span>
        </p>
      ))}
    </Scrollable>
  );
}

function Log({ said }: { said: string }) {
  return (
    <Scrollable ref={useFollowEnd().scroller} className={styles.code}>
      <pre>{said || text.noLog}</pre>
    </Scrollable>
  );
}
