// One screen at a time: the inbox, and over it a task or the box for a new one.
import { ChevronLeft, Search } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useState } from "react";
import { IconButton } from "../../base/components/Button";
import { contributed } from "../../extension/registry";
import { Slot } from "../../extension/Slot";
import { Home } from "../../features/chat/home/Home";
import { Inbox } from "../../features/workspaces/inbox/Inbox";
import { Absent } from "../../features/workspaces/lifecycle/Absent";
import { ProjectSwitcher } from "../../features/workspaces/projects/ProjectSwitcher";
import { Welcome } from "../../features/workspaces/projects/Welcome";
import type { Project, Workspace } from "../../host/generated";
import { useOverview, workspacesIn } from "../../model/overview";
import { openPalette } from "../../model/palette";
import { onArrival, type Place } from "../../model/place";
import { isWaiting, titleOf } from "../../model/status";
import { text } from "./messages";
import styles from "./phone.module.css";
import { Task, TaskButtons } from "./Task";

export function Phone({ project, workspace }: Place) {
  useSmallScreen();
  const inside = useInside();
  if (!project) return <Welcome />;
  if (!inside) {
    return (
      <div className={styles.screen}>
        <header className={styles.header}>
          <div className={styles.project}>
            <ProjectSwitcher project={project} />
          </div>
          <IconButton icon={Search} label={text.search} onClick={() => openPalette()} />
        </header>
        <main className={styles.inbox}>
          <Inbox project={project} />
        </main>
      </div>
    );
  }
  const present = workspace?.state === "present";
  return (
    <div className={styles.screen}>
      <Header project={project} workspace={workspace}>
        {present && <TaskButtons key={workspace.id} workspace={workspace} />}
      </Header>
      <Slot views={contributed("banners")} props={{ project, workspace }} />
      {present ? (
        <Task key={workspace.id} workspace={workspace} />
      ) : (
        <main className={styles.content}>
          {workspace ? (
            <Absent key={workspace.id} workspace={workspace} />
          ) : (
            <Home key={project.id} project={project} />
          )}
        </main>
      )}
    </div>
  );
}

function Header(props: { project: Project; workspace?: Workspace; children: ReactNode }) {
  const { project, workspace } = props;
  const others = useOverview(
    (overview) =>
      workspacesIn(overview, project.id).filter(
        (each) => isWaiting(each) && each.workspace.id !== workspace?.id,
      ).length,
  );
  return (
    <header className={styles.header}>
      <button
        type="button"
        className={styles.back}
        aria-label={text.back(others)}
        onClick={() => history.back()}
      >
        <ChevronLeft aria-hidden />
        {others > 0 && <span>{others}</span>}
      </button>
      <div className={styles.title}>
        <h1 className="truncate">{workspace ? titleOf(workspace) : text.newTask}</h1>
        <p className="truncate">
          {project.name}
          {workspace?.kind !== "default" && workspace?.base && ` → ${workspace.base}`}
        </p>
      </div>
      {props.children}
    </header>
  );
}

const INSIDE = "inside";
const isInside = () => history.state === INSIDE;

/**
 * Whether a task is open. The inbox is one entry back in history, so the Back gesture leads there.
 */
function useInside(): boolean {
  const [inside, setInside] = useState(isInside);
  useEffect(() => {
    const follow = () => setInside(isInside());
    window.addEventListener("popstate", follow);
    const stop = onArrival(() => {
      if (!isInside()) history.pushState(INSIDE, "");
      follow();
    });
    return () => {
      window.removeEventListener("popstate", follow);
      stop();
    };
  }, []);
  return inside;
}

/** Switches the larger sizes on, and keeps the page above the on-screen keyboard. */
function useSmallScreen(): void {
  useLayoutEffect(() => {
    const root = document.documentElement;
    function follow() {
      // A pinch changes the visual viewport too.
      if (!visualViewport || visualViewport.scale > 1.01) return;
      root.style.setProperty("--visible-height", `${visualViewport.height}px`);
      root.toggleAttribute("data-keyboard", root.clientHeight - visualViewport.height > 120);
      window.scrollTo(0, 0);
    }
    root.toggleAttribute("data-phone", true);
    follow();
    visualViewport?.addEventListener("resize", follow);
    return () => {
      root.toggleAttribute("data-phone", false);
      visualViewport?.removeEventListener("resize", follow);
    };
  }, []);
}
