import type { InWorkspace } from "../../../extension/slots";
import { useHostQuery } from "../../../host/client/queries";
import type { ReviewScope } from "../../../host/generated";
import { text } from "../comments/messages";
import { usePresent } from "../comments/queries";
import { scope } from "../reading/scope";
import { chooseScope } from "./jump";
import styles from "./review.module.css";

const SINCE_LOOKED: ReviewScope = { kind: "sinceLooked" };

/** Offers what someone else has pushed to their pull request since the person read it. */
export function NewSince({ workspace: { id, foreign } }: InWorkspace) {
  const present = usePresent(id);
  const isWanted = scope.useValue(id).kind === "everything" && Boolean(foreign && present);
  const params = { workspace: id, scope: SINCE_LOOKED, present };
  const { data, isPlaceholderData } = useHostQuery(
    `review:${id}`,
    "review.files",
    params,
    isWanted,
  );
  if (!isWanted || isPlaceholderData || !data?.files.length || data.from === present?.base)
    return null;
  return (
    <p className={styles.caveat} role="status">
      {text.newSince(data.files.length)}
      <button type="button" onClick={() => chooseScope(id, SINCE_LOOKED)}>
        {text.showNew}
      </button>
    </p>
  );
}
