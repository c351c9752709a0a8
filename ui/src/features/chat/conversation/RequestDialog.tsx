import { useQuery } from "@tanstack/react-query";
import { CopyButton } from "../../../base/components/CopyButton";
import { Dialog } from "../../../base/components/Dialog";
import { QueryView } from "../../../base/components/QueryView";
import { features } from "../../../extension/api";
import { hostQuery } from "../../../host/client/queries";
import type { ChatId, SentRequest } from "../../../host/generated";
import styles from "./dialogs.module.css";
import { text } from "./messages";

/** Shows a request to the model: the one at `seq`, or else the latest. */
export function RequestDialog(props: { chat: ChatId; seq?: number; onClose(): void }) {
  const { chat, seq } = props;
  const query = useQuery({ ...hostQuery("fixed", "chat.request", { chat, seq }), gcTime: 0 });
  return (
    <Dialog wide title={text.request} onClose={props.onClose}>
      <QueryView query={query}>{(request) => <Sent {...request} />}</QueryView>
    </Dialog>
  );
}

function Sent({ model, body, parts, usage }: SentRequest) {
  const total = parts.reduce((sum, part) => sum + part.tokens, 0);
  const counted = usage ? usage.input + usage.cacheRead + usage.cacheWrite : 0;
  return (
    <div className={styles.request}>
      <section aria-label={text.byPart}>
        <header>
          <strong>{text.tokens((counted || total).toLocaleString())}</strong>
        </header>
        <dl>
          {parts.map(({ name, kind, tokens }) => (
            <div key={name}>
              <dt>{kind ? text.parts[kind] : name}</dt>
              <dd>{tokens.toLocaleString()}</dd>
              <i style={{ width: `${(100 * tokens) / Math.max(1, total)}%` }} />
            </div>
          ))}
        </dl>
        <p>{usage && counted ? text.counted(usage.cacheRead) : text.estimated}</p>
      </section>
      <section>
        <header>
          <span className="truncate">{text.sentTo(model)}</span>
          <CopyButton label={text.copyRequest} value={body} />
        </header>
        <div className={styles.body}>
          <features.TextView label={text.requestBody} code={body} />
        </div>
      </section>
    </div>
  );
}
