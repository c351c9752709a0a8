import { Box } from "lucide-react";
import { lazily } from "../../../base/components/lazily";
import type { Contribution } from "../../../extension/slots";
import { openSettings } from "../../../model/settingsDialog";
import { text } from "./messages";
import { ReadOnlyToggle } from "./ReadOnlyToggle";
import { SandboxMark } from "./SandboxMark";

const SandboxPage = lazily(async () => (await import("./SandboxPage")).SandboxPage);

export default {
  composerControls: [{ id: "readOnly", order: 20, View: ReadOnlyToggle }],
  settings: [{ id: "sandbox", order: 27, title: text.sandbox, icon: Box, View: SandboxPage }],
  topBar: [{ id: "sandbox", order: 30, View: SandboxMark }],
  commands: [
    {
      id: "sandbox.settings",
      title: text.openSettings,
      icon: Box,
      at: ({ project }) => project && (() => openSettings("sandbox")),
    },
  ],
} satisfies Contribution;
