import { Laptop, MonitorSmartphone, Server } from "lucide-react";
import type { Contribution } from "../app/parts";
import { lazily } from "../components/lazily";
import { hostIsHere, inWindow, remoteAddress, switchHost } from "../platform/where";
import { text } from "../settings/messages";
import { openSettings } from "../settings/Settings";

const AccessPage = lazily(async () => (await import("./AccessPage")).AccessPage);
const HostsPage = lazily(async () => (await import("./HostsPage")).HostsPage);
const BrowserPage = lazily(async () => (await import("./BrowserPage")).BrowserPage);
const Distance = lazily(async () => (await import("./Distance")).Distance);

const access = { id: "access", order: 70, title: text.access, icon: MonitorSmartphone };
const hosts = { id: "hosts", order: 71, title: text.hosts, icon: Server, View: HostsPage };

export default {
  settings: inWindow
    ? [{ ...access, View: AccessPage }, hosts]
    : [{ ...access, View: BrowserPage }],
  overlays: hostIsHere ? [] : [{ id: "distance", order: 90, View: Distance }],
  commands: [
    {
      id: "remote.access",
      title: text.showAccess,
      icon: MonitorSmartphone,
      at: () => inWindow && (() => openSettings("access")),
    },
    {
      id: "remote.open",
      title: text.openRemote,
      icon: Server,
      at: () => inWindow && (() => openSettings("hosts")),
    },
    {
      id: "remote.leave",
      title: text.leaveRemote,
      icon: Laptop,
      at: () => remoteAddress !== null && (() => switchHost(null)),
    },
  ],
} satisfies Contribution;
