import { QueryClientProvider } from "@tanstack/react-query";
import { ErrorNotice } from "../../base/components/ErrorNotice";
import { Guard } from "../../base/components/Guard";
import { lazily } from "../../base/components/lazily";
import { Loading } from "../../base/components/Spinner";
import { Toaster } from "../../base/components/Toaster";
import { Tips } from "../../base/components/Tooltip";
import { usePhone } from "../../base/platform/usePhone";
import { hostIsHere } from "../../base/platform/where";
import { contributed } from "../../extension/registry";
import { Slot } from "../../extension/Slot";
import { Home } from "../../features/chat/home/Home";
import { Inbox } from "../../features/workspaces/inbox/Inbox";
import { Absent } from "../../features/workspaces/lifecycle/Absent";
import { Welcome } from "../../features/workspaces/projects/Welcome";
import { queries } from "../../host/client/queries";
import { usePlace } from "../../model/place";
import { Split } from "../workbench/Split";
import { TopBar } from "../workbench/TopBar";
import { Workbench } from "../workbench/Workbench";
import styles from "./app.module.css";
import { text } from "./messages";
import { start, useSession } from "./session";

const Phone = lazily(async () => (await import("../phone/Phone")).Phone);
const Unreachable = lazily(
  async () => (await import("../../features/remote/views/Unreachable")).Unreachable,
);

export function App() {
  return (
    <QueryClientProvider client={queries}>
      <Guard>
        <Connected />
      </Guard>
      <Toaster />
      <Tips />
    </QueryClientProvider>
  );
}

function Connected() {
  const session = useSession();
  switch (session.kind) {
    case "connecting":
      return <Loading label={text.starting} />;
    case "failed":
      if (!hostIsHere) return <Unreachable failure={session.failure} onRetry={start} />;
      return (
        <main className={styles.failed}>
          <h1>{text.cannotStart}</h1>
          <ErrorNotice failure={session.failure} onRetry={start} />
        </main>
      );
    case "ready":
      return <Window />;
  }
}

function Window() {
  const place = usePlace();
  const { project, workspace } = place;
  const phone = usePhone();
  return (
    <div className={styles.window}>
      {phone ? (
        <Phone {...place} />
      ) : project ? (
        <>
          <TopBar project={project} workspace={workspace} />
          <Slot views={contributed("banners")} props={{ project, workspace }} />
          <Split region="inbox" aside={<Inbox project={project} shown={workspace} />}>
            <main className={styles.main}>
              {workspace && workspace.state !== "present" ? (
                <Absent key={workspace.id} workspace={workspace} />
              ) : workspace ? (
                <Workbench key={workspace.id} workspace={workspace} />
              ) : (
                <Home key={project.id} project={project} />
              )}
            </main>
          </Split>
        </>
      ) : (
        <Welcome />
      )}
      <Slot views={contributed("overlays")} props={place} />
    </div>
  );
}
