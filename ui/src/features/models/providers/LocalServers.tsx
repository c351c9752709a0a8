import { CircleCheck, Radar, Server } from "lucide-react";
import { Button } from "../../../base/components/Button";
import { ErrorNotice, Notice } from "../../../base/components/ErrorNotice";
import styles from "../../../base/components/settingsRows.module.css";
import { useAction } from "../../../base/components/useAction";
import { describeFailure } from "../../../base/feedback/describeFailure";
import { call } from "../../../host/client/calls";
import type { DetectedServer, LocalServer, Providers } from "../../../host/generated";
import { ChooseModel } from "./ChooseModel";
import { text } from "./messages";

/** The usual local servers. None is contacted until the person asks. */
export function LocalServers({ known }: { known: Providers }) {
  const detect = useAction(() => call("provider.detect", {}));
  return (
    <>
      <ul className="boxed">
        {known.presets.map((preset) => (
          <Preset
            key={preset.id}
            preset={preset}
            known={known}
            detected={detect.data}
            onSaved={detect.reset}
          />
        ))}
      </ul>
      {detect.error && <ErrorNotice failure={detect.error} />}
      {detect.data?.length === 0 && (
        <Notice tone="warning" message={text.noneDetected} hint={text.noneDetectedHint} />
      )}
      <div className={styles.actions}>
        <p className={styles.note}>{text.detectHint}</p>
        <Button
          variant={detect.data?.length ? "plain" : "primary"}
          icon={Radar}
          busy={detect.isPending}
          onClick={() => detect.mutate()}
        >
          {text.detect}
        </Button>
      </div>
    </>
  );
}

function Preset(props: {
  preset: LocalServer;
  known: Providers;
  detected?: DetectedServer[];
  onSaved(): void;
}) {
  const { id, name, baseUrl } = props.preset;
  const { providers } = props.known;
  const found = props.detected?.find(({ server }) => server.id === id);
  const added = providers.some((each) => each.configured && each.baseUrl === baseUrl);
  const facts = [
    baseUrl,
    props.detected && (found ? text.modelCount(found.models.length) : text.noAnswer),
    added && text.added,
  ];
  return (
    <li className={styles.provider} aria-label={name}>
      <div className={styles.line}>
        {found ? <CircleCheck aria-hidden data-state="ready" /> : <Server aria-hidden />}
        <div>
          <p className="truncate">
            <strong>{name}</strong> <span>{facts.filter(Boolean).join(" · ")}</span>
          </p>
        </div>
      </div>
      {found?.warning && <Notice tone="warning" {...describeFailure(found.warning)} />}
      {found && !added && (
        <ChooseModel
          server={{ api: "openai-chat", baseUrl }}
          name={id}
          models={found.models}
          providers={providers}
          onSaved={props.onSaved}
        />
      )}
    </li>
  );
}
