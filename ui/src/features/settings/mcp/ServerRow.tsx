import clsx from "clsx";
import {
  Circle,
  CircleCheck,
  CircleMinus,
  CircleX,
  Ellipsis,
  KeyRound,
  LogOut,
  Power,
  RotateCw,
  ShieldAlert,
  ShieldOff,
  Trash2,
} from "lucide-react";
import { useState } from "react";
import { Button, IconButton } from "../../../base/components/Button";
import { CopyButton } from "../../../base/components/CopyButton";
import { ErrorNotice, Notice } from "../../../base/components/ErrorNotice";
import { type Choice, Menu, MenuItem } from "../../../base/components/Menu";
import { Spinner } from "../../../base/components/Spinner";
import rows from "../../../base/components/settingsRows.module.css";
import { useAction } from "../../../base/components/useAction";
import { toast } from "../../../base/feedback/toasts";
import { openInBrowser } from "../../../base/platform/desktop";
import { hostIsHere } from "../../../base/platform/where";
import { call } from "../../../host/client/calls";
import { filesOf, refresh } from "../../../host/client/queries";
import type { McpServer, McpState, WorkspaceId } from "../../../host/generated";
import styles from "./mcp.module.css";
import { text } from "./messages";
import { ServerDetails } from "./ServerDetails";

const icons = {
  off: CircleMinus,
  untrusted: ShieldAlert,
  broken: CircleX,
  idle: Circle,
  starting: Spinner,
  running: CircleCheck,
  needsSignIn: KeyRound,
  signingIn: Spinner,
  failed: CircleX,
} satisfies Record<McpState["kind"], unknown>;

interface RowAction {
  label: string;
  run(): Promise<unknown>;
}

function actionsOf({ name, trust }: McpServer, workspace: WorkspaceId | undefined) {
  const named = { workspace, name };
  async function changeTrust(method: "trust.grant" | "trust.revoke") {
    if (!workspace || !trust) return;
    await call(method, { workspace, hashes: [trust.hash] });
    refresh(filesOf(workspace));
  }
  return {
    start: { label: text.start, run: () => call("mcp.restart", named) },
    restart: { label: text.restart, run: () => call("mcp.restart", named) },
    turnOn: { label: text.turnOn, run: () => call("mcp.enable", { name, enabled: true }) },
    turnOff: { label: text.turnOff, run: () => call("mcp.enable", { name, enabled: false }) },
    trust: { label: text.trust, run: () => changeTrust("trust.grant") },
    distrust: { label: text.distrust, run: () => changeTrust("trust.revoke") },
    signIn: {
      label: text.signIn,
      async run() {
        await openInBrowser((await call("mcp.signIn", named)).url);
        if (!hostIsHere) toast({ message: text.signInOnHost, detail: text.signInOnHostHint });
      },
    },
    signOut: { label: text.signOut, run: () => call("mcp.signOut", named) },
    giveUp: { label: text.cancel, run: () => call("mcp.signOut", named) },
    remove: { label: text.remove, run: () => call("mcp.remove", named) },
  } satisfies Record<string, RowAction>;
}

/** What the row's one button does. */
function nextStep({ state, trust }: McpServer): keyof ReturnType<typeof actionsOf> | undefined {
  switch (state.kind) {
    case "off":
      return trust ? undefined : "turnOn";
    case "untrusted":
      return "trust";
    case "idle":
      return "start";
    case "starting":
    case "running":
    case "failed":
      return "restart";
    case "needsSignIn":
      return "signIn";
    case "signingIn":
      return "giveUp";
    case "broken":
      return undefined;
  }
}

export function ServerRow(props: { server: McpServer; workspace: WorkspaceId | undefined }) {
  const { server, workspace } = props;
  const { name, state, trust } = server;
  const [removing, setRemoving] = useState(false);
  const action = useAction((chosen: RowAction) => chosen.run());
  const actions = actionsOf(server, workspace);
  const step = nextStep(server);
  const usable = !["off", "untrusted", "broken"].includes(state.kind);
  const choice = (icon: Choice["icon"], chosen: RowAction) => ({
    icon,
    label: chosen.label,
    onSelect: () => action.mutate(chosen),
  });
  const choices = [
    usable && step === "signIn" && choice(RotateCw, actions.restart),
    usable && server.remote && step !== "signIn" && choice(KeyRound, actions.signIn),
    server.signedIn && step !== "giveUp" && choice(LogOut, actions.signOut),
    usable && (trust ? choice(ShieldOff, actions.distrust) : choice(Power, actions.turnOff)),
    !trust && { icon: Trash2, label: text.remove, onSelect: () => setRemoving(true) },
  ].filter((each) => each !== false);
  const facts = [text.states[state.kind], server.signedIn && text.signedIn, trust?.path];
  const Icon = icons[state.kind];
  return (
    <li aria-label={name}>
      <div className={clsx(rows.line, styles.line)}>
        <span data-state={state.kind}>
          <Icon aria-hidden />
        </span>
        <div>
          <p className="truncate" title={server.target}>
            <strong>{name}</strong> {server.target}
          </p>
          <p>{facts.filter(Boolean).join(" · ")}</p>
        </div>
        {step && (
          <Button
            variant={step === "trust" || step === "signIn" ? "primary" : "plain"}
            busy={action.isPending && step !== "giveUp"}
            onClick={() => action.mutate(actions[step])}
          >
            {actions[step].label}
          </Button>
        )}
        {choices.length > 0 && (
          <Menu trigger={<IconButton icon={Ellipsis} label={text.manage(name)} />}>
            {choices.map((each) => (
              <MenuItem key={each.label} {...each} />
            ))}
          </Menu>
        )}
      </div>
      {state.kind === "untrusted" && (
        <div className={styles.under}>
          <p>{server.remote ? text.wouldReach : text.wouldRun}</p>
          <pre className={styles.code}>{trust?.text}</pre>
        </div>
      )}
      {state.kind === "signingIn" && (
        <div className={styles.under}>
          <p className={styles.inline}>
            {text.finishInBrowser} <CopyButton label={text.copyLink} value={state.url} />
          </p>
        </div>
      )}
      {(state.kind === "failed" || state.kind === "broken") && (
        <ServerError message={state.message} />
      )}
      {action.error && <ErrorNotice failure={action.error} />}
      {removing && (
        <Notice tone="warning" message={text.sure(name)} hint={text.lost}>
          <Button busy={action.isPending} onClick={() => action.mutate(actions.remove)}>
            {text.remove}
          </Button>
          <Button onClick={() => setRemoving(false)}>{text.cancel}</Button>
        </Notice>
      )}
      {usable && <ServerDetails {...props} />}
    </li>
  );
}

/** The host's sentence, then the end of what the server printed. */
function ServerError({ message }: { message: string }) {
  const [sentence = "", ...printed] = message.split("\n");
  return (
    <Notice tone="error" message={sentence}>
      {printed.length > 0 && <pre className={styles.printed}>{printed.join("\n")}</pre>}
    </Notice>
  );
}
