import { useQuery } from "@tanstack/react-query";
import { Button } from "../../../base/components/Button";
import { Dialog } from "../../../base/components/Dialog";
import { Loading } from "../../../base/components/Spinner";
import { useAction } from "../../../base/components/useAction";
import { toast } from "../../../base/feedback/toasts";
import { features } from "../../../extension/api";
import { call } from "../../../host/client/calls";
import { hostQuery } from "../../../host/client/queries";
import type { SignIn, Workspace } from "../../../host/generated";
import type { Place } from "../../../model/place";
import { AgentError } from "./AgentError";
import styles from "./agents.module.css";
import { CommandLine } from "./CommandLine";
import { useSigningIn } from "./list";
import { text } from "./messages";

const close = () => useSigningIn.setState(null, true);

export function SignInDialog({ workspace }: Place) {
  const asked = useSigningIn();
  if (!asked) return null;
  return (
    <Dialog title={text.signInTo(asked.agent.title)} onClose={close}>
      <SignInMethods
        {...asked}
        workspace={workspace?.state === "present" ? workspace : undefined}
      />
    </Dialog>
  );
}

type SignInRequest = NonNullable<ReturnType<typeof useSigningIn.getState>>;

function SignInMethods({ agent, onDone, workspace }: SignInRequest & { workspace?: Workspace }) {
  const query = useQuery({
    ...hostQuery("fixed", "agent.check", { agent: agent.name }),
    gcTime: 0,
  });
  const signIn = useAction(async ({ id, command }: SignIn) => {
    if (command && workspace) {
      const { terminal } = await call("terminal.open", { workspace: workspace.id });
      await call("terminal.write", { terminal, text: `${command}\r` });
      features.showTerminal(workspace.id, terminal);
    } else {
      const { problem } = await call("agent.check", { agent: agent.name, signIn: id });
      if (problem) throw problem;
      toast({ message: text.signedIn(agent.title) });
      onDone?.();
    }
    close();
  });
  if (query.isFetching) return <Loading label={text.starting(agent.title)} />;
  const ways = query.data?.signIn ?? [];
  const failure = signIn.error ?? query.error ?? (ways.length === 0 && query.data?.problem);
  return (
    <div className={styles.ways}>
      <p>{ways.length > 0 ? text.signInHint(agent.title) : text.noWays(agent.title)}</p>
      {ways.map((way) => (
        <section key={way.id} className={styles.way} aria-label={way.name}>
          <div>
            <strong>{way.name}</strong>
            {way.description && <p>{way.description}</p>}
            {way.command && <CommandLine command={way.command} />}
          </div>
          {(!way.command || workspace) && (
            <Button
              busy={signIn.isPending && signIn.variables.id === way.id}
              disabled={signIn.isPending}
              onClick={() => signIn.mutate(way)}
            >
              {way.command ? text.runInTerminal : text.signIn}
            </Button>
          )}
        </section>
      ))}
      {failure && <AgentError failure={failure} />}
    </div>
  );
}
