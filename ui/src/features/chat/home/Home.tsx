import { ArrowRight, Layers2, X } from "lucide-react";
import { useEffect, useEffectEvent, useRef } from "react";
import { Button, IconButton } from "../../../base/components/Button";
import { Tooltip } from "../../../base/components/Tooltip";
import { useAction } from "../../../base/components/useAction";
import { FailureNotice } from "../../../extension/FailureNotice";
import { contributed } from "../../../extension/registry";
import { Slot } from "../../../extension/Slot";
import { ChatControls } from "../../../extension/views/chat/ChatControls";
import { call } from "../../../host/client/calls";
import type { Project } from "../../../host/generated";
import { showChat } from "../../../model/chats";
import { clearSent, configureDraft, isBlank, useDraft } from "../../../model/drafts";
import { useModels } from "../../../model/models";
import { projectFolder, useOverview } from "../../../model/overview";
import { goToWorkspace } from "../../../model/place";
import { stackOnNothing, useNextParent } from "../../../model/stacks";
import { titleOf } from "../../../model/status";
import { PromptBox } from "../prompt/PromptBox";
import { StartAutopilot } from "../team/StartAutopilot";
import { TrustPrompt } from "../trust/TrustPrompt";
import styles from "./home.module.css";
import { text } from "./messages";

export function Home({ project }: { project: Project }) {
  const task = useDraft(project.id);
  const folder = useOverview((overview) => projectFolder(overview, project.id));
  const { settings } = task;
  const parent = useNextParent(project.id);
  const input = useRef<HTMLTextAreaElement>(null);
  const start = useAction(async (inPlace: boolean) => {
    const { workspace, chat } = await call("task.start", {
      project: project.id,
      text: task.text,
      images: task.images,
      documents: task.documents,
      inPlace,
      on: parent?.id,
      settings,
    });
    clearSent(project.id, task);
    stackOnNothing(project.id);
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
        {parent && (
          <p className={styles.parent}>
            <Layers2 aria-hidden />
            <span className="truncate">{text.onTopOf(titleOf(parent))}</span>
            <IconButton
              icon={X}
              label={text.unstacked}
              onClick={() => stackOnNothing(project.id)}
            />
          </p>
        )}
        <PromptBox
          label={text.task}
          placeholder={text.placeholder}
          rows={3}
          beginsChat
          inputRef={input}
          scope={project.id}
          workspace={(parent ?? folder)?.id}
          onSubmit={() => ready && start.mutate(false)}
          settings={
            <ChatControls
              settings={settings}
              onChange={(change) => configureDraft(project.id, change)}
            />
          }
        >
          {!parent && (
            <>
              <Tooltip label={text.inPlaceHint}>
                <Button
                  disabled={!ready}
                  busy={start.isPending && start.variables}
                  onClick={() => start.mutate(true)}
                >
                  {text.inPlace}
                </Button>
              </Tooltip>
              <Slot views={contributed("taskStarters")} props={{ project, settings }} />
            </>
          )}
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
        <Slot
          views={contributed("promptPresets")}
          props={{ project, onChosen: () => input.current?.focus() }}
        />
        {!parent && <StartAutopilot project={project.id} settings={settings} />}
        {start.error && (
          <FailureNotice failure={start.error} project={project.id} onRetry={again} />
        )}
        {folder && <TrustPrompt workspace={folder} />}
        <p className={styles.hint}>{text.hint}</p>
        <div className={styles.links}>
          <Slot views={contributed("homeLinks")} props={{ project }} />
        </div>
        <Slot views={contributed("home")} props={{ project }} />
      </div>
    </div>
  );
}
