import { QueryClientProvider } from "@tanstack/react-query";
import { ErrorNotice } from "../components/ErrorNotice";
import { Guard } from "../components/Guard";
import { lazily } from "../components/lazily";
import { Loading } from "../components/Spinner";
import { Toaster } from "../components/Toaster";
import { Tips } from "../components/Tooltip";
import { Home } from "../home/Home";
import { Inbox } from "../inbox/Inbox";
import { usePhone } from "../phone/usePhone";
import { hostIsHere } from "../platform/where";
import { Welcome } from "../projects/Welcome";
import { queries } from "../protocol/queries";
import { usePlace } from "../state/place";
import { Split } from "../workbench/Split";
import { TopBar } from "../workbench/TopBar";
import { Workbench } from "../workbench/Workbench";
import { Absent } from "../workspaces/Absent";
import styles from "./app.module.css";
import { text } from "./messages";
import { contributions } from "./registry";
import { start, useSession } from "./session";
import { Contributions } from "./useContributions";

const Phone = lazily(async () => (await import("../phone/Phone")).Phone);
const Unreached = lazily(async () => (await import("../remote/Unreached")).Unreached);

export function App() {
  return (
    <QueryClientProvider client={queries}>
      <Contributions value={contributions}>
        <Guard>
          <Connected />
        </Guard>
        <Toaster />
        <Tips />
      </Contributions>
    </QueryClientProvider>
  );
}

function Connected() {
  const session = useSession();
  switch (session.kind) {
    case "connecting":
      return <Loading label={text.starting} />;
    case "failed":
      if (!hostIsHere) return <Unreached failure={session.failure} onRetry={start} />;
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
          <Split region="rail" aside={<Inbox project={project} shown={workspace} />}>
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
      {contributions.overlays.map(({ id, View }) => (
        <View key={id} {...place} />
      ))}
    </div>
  );
}
