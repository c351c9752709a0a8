import { create } from "zustand";
import type { AgentInfo } from "../../../host/generated";
import { openSettings } from "../../../model/settingsDialog";

export const openAgentSettings = () => openSettings("agents");

/** The agent whose ways to sign in are shown, and what follows once that has worked. */
export const useSigningIn = create<{ agent: AgentInfo; onDone?(): unknown } | null>(() => null);

export const askToSignIn = (agent: AgentInfo, onDone?: () => unknown) =>
  useSigningIn.setState({ agent, onDone }, true);
