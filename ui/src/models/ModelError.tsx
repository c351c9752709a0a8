import { Button } from "../components/Button";
import { ErrorNotice } from "../components/ErrorNotice";
import type { Failure } from "../protocol/failure";
import type { ErrorCode } from "../protocol/generated";
import { openModelSettings } from "./list";
import { text } from "./messages";

const mendedInSettings: ErrorCode[] = [
  "noModel",
  "auth",
  "keychain",
  "credit",
  "unreachable",
  "provider",
];

/** An error that also leads to the model settings, where those can mend it. */
export function ModelError(props: { failure: Failure; onRetry?(): unknown }) {
  const { code } = props.failure;
  return (
    <ErrorNotice {...props}>
      {mendedInSettings.includes(code) && (
        <Button onClick={openModelSettings}>
          {code === "noModel" ? text.connectModel : text.openSettings}
        </Button>
      )}
    </ErrorNotice>
  );
}
