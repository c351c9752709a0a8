import { CloudDownload, FolderGit2, FolderPlus, Server } from "lucide-react";
import { useShallow } from "zustand/shallow";
import icon from "../../../../../icons/icon.svg";
import { Button } from "../../../base/components/Button";
import { inWindow } from "../../../base/platform/where";
import { recentProjects, useOverview } from "../../../model/overview";
import { openSettings } from "../../../model/settingsDialog";
import { text } from "./messages";
import { OpenFolder } from "./OpenFolder";
import { openFolder } from "./opening";
import { askAboutProject } from "./ProjectDialogs";
import styles from "./projects.module.css";

export function Welcome() {
  const recent = useOverview(useShallow(recentProjects));
  return (
    <main className={styles.welcome}>
      <div>
        <header>
          <img src={icon} width={64} height={64} alt="" />
          <h1>{text.welcome}</h1>
          <p>{text.pitch}</p>
        </header>
        <ol className={styles.steps}>
          {text.steps.map((step, index) => (
            <li key={step} aria-current={index === 0 ? "step" : undefined}>
              {step}
            </li>
          ))}
        </ol>
        <OpenFolder />
        <div className={styles.beside}>
          <Button variant="quiet" icon={CloudDownload} onClick={() => askAboutProject("clone")}>
            {text.clone.command}
          </Button>
          <Button variant="quiet" icon={FolderPlus} onClick={() => askAboutProject("create")}>
            {text.create.command}
          </Button>
          {inWindow && (
            <Button variant="quiet" icon={Server} onClick={() => openSettings("hosts")}>
              {text.remote}
            </Button>
          )}
        </div>
        {recent.length > 0 && (
          <section className={styles.recent} aria-label={text.recent}>
            <h2>{text.recent}</h2>
            {recent.map(({ id, name, path }) => (
              <button key={id} type="button" onClick={() => openFolder(path)}>
                <FolderGit2 aria-hidden />
                <strong className="truncate">{name}</strong>
                <span className="truncate">{path}</span>
              </button>
            ))}
          </section>
        )}
      </div>
    </main>
  );
}
