import { LogIn } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import type { Failure } from "../../../base/feedback/failure";
import type { AgentInfo } from "../../../host/generated";
import { askToSignIn } from "./list";
import { text } from "./messages";

/** An agent's error. The host puts the end of an agent's error output after an empty line. */
export function AgentError(props: {
  agent?: AgentInfo;
  failure: Failure;
  onRetry?(): unknown;
  children?: ReactNode;
}) {
  const { agent, failure, onRetry } = props;
  const [message = "", ...output] = failure.message.split("\n\n");
  const signsIn = agent && failure.code === "agentSignIn";
  return (
    <ErrorNotice
      failure={{ ...failure, message, hint: signsIn ? null : failure.hint }}
      output={output.join("\n\n")}
      onRetry={onRetry}
    >
      {signsIn && (
        <Button variant="primary" icon={LogIn} onClick={() => askToSignIn(agent, onRetry)}>
          {text.signIn}
        </Button>
      )}
      {props.children}
    </ErrorNotice>
  );
}
