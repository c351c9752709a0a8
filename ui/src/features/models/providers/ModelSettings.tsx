import { RefreshCw } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice } from "../../../base/components/ErrorNotice";
import { QueryView } from "../../../base/components/QueryView";
import styles from "../../../base/components/settingsRows.module.css";
import { useAction } from "../../../base/components/useAction";
import { reportFailure, toast } from "../../../base/feedback/toasts";
import { locale } from "../../../base/i18n/format";
import { call } from "../../../host/client/calls";
import { refresh } from "../../../host/client/queries";
import type { CatalogueInfo } from "../../../host/generated";
import { useModels } from "../../../model/models";
import { AddProvider, isSetUp } from "./AddProvider";
import { useProviders } from "./list";
import { ModelPicker } from "./ModelPicker";
import { text } from "./messages";
import { PiImport } from "./PiImport";
import { ProviderRow } from "./ProviderRow";

export function ModelSettings() {
  return (
    <QueryView query={useProviders()}>
      {(known) => (
        <>
          {known.problems.map((problem) => (
            <ErrorNotice
              key={problem.message}
              failure={problem}
              onRetry={() => refresh("models")}
            />
          ))}
          <DefaultModel />
          <ul className="boxed" aria-label={text.providers}>
            {known.providers.filter(isSetUp).map((provider) => (
              <ProviderRow
                key={provider.id}
                provider={provider}
                keychainProblem={known.keychainProblem}
              />
            ))}
          </ul>
          <AddProvider title={text.addProvider} known={known} />
          <PiImport folder={known.piFolder} />
          <Catalogue catalogue={known.catalogue} />
          <p className={styles.note}>{text.keptIn(known.configPath)}</p>
        </>
      )}
    </QueryView>
  );
}

function DefaultModel() {
  const { data } = useModels();
  if (!data?.default) return null;
  return (
    <div className={styles.line}>
      <div>
        <strong>{text.defaultModel}</strong>
        <p>{text.defaultHint}</p>
      </div>
      <span className={styles.framed}>
        <ModelPicker
          onChange={(model) => call("model.setDefault", { model }).catch(reportFailure)}
        />
      </span>
    </div>
  );
}

function Catalogue({ catalogue: { providers, models, asOf } }: { catalogue: CatalogueInfo }) {
  const update = useAction(async () => {
    await call("catalogue.refresh", {});
    toast({ message: text.refreshed });
  });
  const date = new Date(asOf).toLocaleDateString(locale, { dateStyle: "medium" });
  return (
    <section className={styles.form} aria-label={text.catalogue}>
      <div className={styles.line}>
        <div>
          <strong>{text.catalogue}</strong>
          <p>{text.catalogueHolds(models, providers, date)}</p>
          <p>{text.credit}</p>
        </div>
        <Button icon={RefreshCw} busy={update.isPending} onClick={() => update.mutate()}>
          {text.refresh}
        </Button>
      </div>
      {update.error && <ErrorNotice failure={update.error} />}
    </section>
  );
}
