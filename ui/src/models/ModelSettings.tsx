import { Answered } from "../components/Answered";
import { ErrorNotice } from "../components/ErrorNotice";
import { Field } from "../components/Field";
import { Select } from "../components/Select";
import { reportFailure } from "../components/toasts";
import { call } from "../protocol/host";
import { refresh } from "../protocol/queries";
import { useModels } from "./list";
import { text } from "./messages";
import styles from "./models.module.css";
import { ProviderForm } from "./ProviderForm";

const setDefault = (model: string) =>
  call("model.setDefault", { model }).then(() => refresh("models"), reportFailure);

function Problems() {
  const { data, refetch } = useModels();
  return data?.problems.map((problem) => (
    <ErrorNotice key={problem.message} failure={problem} onRetry={refetch} />
  ));
}

export function ModelSettings() {
  const query = useModels();
  return (
    <>
      <Problems />
      <div>
        <Answered query={query}>
          {({ models, default: chosen }) =>
            models.length > 0 && (
              <Field label={text.defaultModel} hint={text.defaultHint}>
                {(control) => (
                  <Select
                    {...control}
                    value={chosen ?? ""}
                    options={models.map(({ id }) => ({ value: id, label: id }))}
                    onChange={setDefault}
                  />
                )}
              </Field>
            )
          }
        </Answered>
      </div>
      <section className={styles.card}>
        <h3>{text.connectServer}</h3>
        <ProviderForm />
      </section>
    </>
  );
}

/** The second step of a first run, on the project's home. */
export function FirstModel() {
  const { data } = useModels();
  if (data?.default !== null) return <Problems />;
  return (
    <>
      <Problems />
      <section className={styles.card} aria-label={text.connectModel}>
        <header>
          <h2>{text.connectModel}</h2>
          <p>{text.firstHint}</p>
        </header>
        <ProviderForm />
      </section>
    </>
  );
}
