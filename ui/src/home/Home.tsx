import { ArrowRight } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { useContributions } from "../app/useContributions";
import { StartAttempts } from "../attempts/StartAttempts";
import { showChat } from "../chat/shown";
import { Button } from "../components/Button";
import { Tooltip } from "../components/Tooltip";
import { useModels } from "../models/list";
import { ModelControls } from "../models/ModelControls";
import { ModelError } from "../models/ModelError";
import { FirstCommit } from "../projects/FirstCommit";
import { clearSent, isBlank, useDraft } from "../prompt/draft";
import { PromptBox } from "../prompt/PromptBox";
import type { ChatSettings, Project } from "../protocol/generated";
import { call } from "../protocol/host";
import { useAction } from "../protocol/queries";
import { Skills } from "../specs/Skills";
import { projectFolder, useOverview } from "../state/overview";
import { goToWorkspace } from "../state/place";
import { StartAutopilot } from "../team/StartAutopilot";
import { TrustPrompt } from "../trust/TrustPrompt";
import styles from "./home.module.css";
import { text } from "./messages";

export function Home({ project }: { project: Project }) {
  const { home } = useContributions();
  const task = useDraft(project.id);
  const folder = useOverview((overview) => projectFolder(overview, project.id));
  const [settings, setSettings] = useState<ChatSettings>({});
  const input = useRef<HTMLTextAreaElement>(null);
  const start = useAction(async (inPlace: boolean) => {
    const { workspace, chat } = await call("task.start", {
      project: project.id,
      ...task,
      inPlace,
      settings,
    });
    clearSent(project.id, task);
    showChat(workspace.id, chat);
    goToWorkspace(workspace);
  });
  const defaultModel = useModels().data?.default;
  const dropLackOfModel = useEffectEvent(() => start.error?.code === "noModel" && start.reset());
  useEffect(() => {
    if (defaultModel) dropLackOfModel();
  }, [defaultModel]);
  const ready = !isBlank(task) && !start.isPending;
  const again = () => (ready ? start.mutate(start.variables ?? false) : start.reset());
  return (
    <div className={styles.home}>
      <div>
        <h1>{text.heading(project.name)}</h1>
        <PromptBox
          label={text.task}
          placeholder={text.placeholder}
          rows={3}
          beginsChat
          inputRef={input}
          scope={project.id}
          workspace={folder?.id}
          onSubmit={() => ready && start.mutate(false)}
          settings={
            <ModelControls
              settings={settings}
              onChange={(change) => setSettings({ ...settings, ...change })}
            />
          }
        >
          <Tooltip label={text.inPlaceHint}>
            <Button
              disabled={!ready}
              busy={start.isPending && start.variables}
              onClick={() => start.mutate(true)}
            >
              {text.inPlace}
            </Button>
          </Tooltip>
          <StartAttempts project={project} settings={settings} />
          <Button
            variant="primary"
            icon={ArrowRight}
            disabled={!ready}
            busy={start.isPending && !start.variables}
            onClick={() => start.mutate(false)}
          >
            {text.start}
          </Button>
        </PromptBox>
        <Skills project={project} onChosen={() => input.current?.focus()} />
        <StartAutopilot project={project.id} settings={settings} />
        {start.error?.code === "noCommits" ? (
          <FirstCommit project={project.id} failure={start.error} onDone={again} />
        ) : (
          start.error && <ModelError failure={start.error} onRetry={again} />
        )}
        {folder && <TrustPrompt workspace={folder} />}
        <p className={styles.hint}>{text.hint}</p>
        {home.map(({ id, View }) => (
          <View key={id} project={project} />
        ))}
      </div>
    </div>
  );
}
