import { ErrorNotice, Notice } from "../../../base/components/ErrorNotice";
import styles from "../../../base/components/settingsRows.module.css";
import { describeFailure } from "../../../base/feedback/describeFailure";
import { refresh } from "../../../host/client/queries";
import { useModels } from "../../../model/models";
import { useOverview } from "../../../model/overview";
import { AddProvider } from "./AddProvider";
import { useProviders } from "./list";
import { ModelError } from "./ModelError";
import { text } from "./messages";
import { PiImport } from "./PiImport";
import { sourceOf } from "./ProviderRow";

const askAgain = () => refresh("models");

/** The home screen's form to connect a model, and later the default model's problems. */
export function FirstModel() {
  const list = useModels().data;
  const { data: known, error } = useProviders();
  const neverChatted = useOverview(({ chats }) => Object.keys(chats).length === 0);
  if (error) return <ErrorNotice failure={error} onRetry={askAgain} />;
  if (!list || !known) return null;
  const model = list.models.find(({ id }) => id === list.default);
  const provider = known.providers.find(({ id }) => id === model?.provider);
  return (
    <>
      {!model &&
        list.problems.map((problem) => (
          <ModelError key={problem.message} failure={problem} onRetry={askAgain} />
        ))}
      {provider?.warning && <Notice tone="warning" {...describeFailure(provider.warning)} />}
      {neverChatted && provider?.keySource && (
        <p className={styles.note}>
          {text.connected(provider.name)} {sourceOf(provider.keySource, null)}.
        </p>
      )}
      <PiImport folder={list.default === null ? known.piFolder : null} />
      {list.default === null && (
        <AddProvider title={text.connectModel} hint={text.firstHint} known={known} />
      )}
    </>
  );
}
