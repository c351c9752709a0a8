import { Box } from "lucide-react";
import type { Contribution } from "../app/parts";
import { openSettings } from "../settings/Settings";
import { text } from "./messages";
import { SandboxMark } from "./SandboxMark";
import { SandboxPage } from "./SandboxPage";

export default {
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
