import { ArrowRight } from "lucide-react";
import { useState } from "react";
import * as z from "zod/mini";
import { useContributions } from "../app/useContributions";
import { shownChat } from "../chat/shown";
import { Button } from "../components/Button";
import { PromptBox } from "../components/PromptBox";
import { Tooltip } from "../components/Tooltip";
import { ModelControls } from "../models/ModelControls";
import { ModelError } from "../models/ModelError";
import { FirstCommit } from "../projects/FirstCommit";
import type { ChatSettings, Project } from "../protocol/generated";
import { call } from "../protocol/host";
import { useAction } from "../protocol/queries";
import { showPane } from "../state/layout";
import { goToWorkspace } from "../state/place";
import { remembered } from "../state/remembered";
import styles from "./home.module.css";
import { text } from "./messages";

const unsentTask = remembered("draft.task", z.string(), "");

export function Home({ project }: { project: Project }) {
  const { home } = useContributions();
  const task = unsentTask.useValue(project.id);
  const [settings, setSettings] = useState<ChatSettings>({});
  const start = useAction(async (inPlace: boolean) => {
    const { workspace, chat } = await call("task.start", {
      project: project.id,
      text: task,
      inPlace,
      settings,
    });
    unsentTask.set("", project.id);
    shownChat.set(chat, workspace.id);
    showPane(workspace.id, "centre", "chat");
    goToWorkspace(workspace);
  });
  const ready = task.trim() !== "" && !start.isPending;
  const again = () => (ready ? start.mutate(start.variables ?? false) : start.reset());
  return (
    <div className={styles.home}>
      <div>
        <h1>{text.heading(project.name)}</h1>
        <PromptBox
          label={text.task}
          placeholder={text.placeholder}
          rows={3}
          value={task}
          onChange={(value) => unsentTask.set(value, project.id)}
          onSubmit={() => ready && start.mutate(false)}
        >
          <ModelControls
            settings={settings}
            onChange={(change) => setSettings({ ...settings, ...change })}
          />
          <Tooltip label={text.inPlaceHint}>
            <Button
              disabled={!ready}
              busy={start.isPending && start.variables}
              onClick={() => start.mutate(true)}
            >
              {text.inPlace}
            </Button>
          </Tooltip>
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
        {start.error?.code === "noCommits" ? (
          <FirstCommit project={project.id} failure={start.error} onDone={again} />
        ) : (
          start.error && <ModelError failure={start.error} onRetry={again} />
        )}
        <p className={styles.hint}>{text.hint}</p>
        {home.map(({ id, View }) => (
          <View key={id} project={project} />
        ))}
      </div>
    </div>
  );
}
