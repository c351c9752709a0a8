import { Laptop, MonitorSmartphone, Server } from "lucide-react";
import { lazily } from "../../base/components/lazily";
import { hostIsHere, inWindow, remoteAddress, switchHost } from "../../base/platform/where";
import type { Contribution } from "../../extension/slots";
import { openSettings } from "../../model/settingsDialog";
import { text } from "./messages";

const AccessPage = lazily(async () => (await import("./views/AccessPage")).AccessPage);
const HostsPage = lazily(async () => (await import("./views/HostsPage")).HostsPage);
const BrowserPage = lazily(async () => (await import("./views/BrowserPage")).BrowserPage);
const RemoteStatus = lazily(async () => (await import("./views/RemoteStatus")).RemoteStatus);

const access = { id: "access", order: 70, title: text.access, icon: MonitorSmartphone };
const hosts = { id: "hosts", order: 71, title: text.hosts, icon: Server, View: HostsPage };

export default {
  settings: inWindow
    ? [{ ...access, View: AccessPage }, hosts]
    : [{ ...access, View: BrowserPage }],
  overlays: hostIsHere ? [] : [{ id: "distance", order: 90, View: RemoteStatus }],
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
