import { create } from "zustand";
import type { AgentInfo } from "../protocol/generated";
import { useAnswer } from "../protocol/queries";
import { openSettings } from "../settings/Settings";

export const useAgents = () => useAnswer("models", "agent.list", {});

/** The agent that a model's id stands for, if it does. */
export function useAgent(model?: string | null): AgentInfo | undefined {
  return useAgents().data?.find(({ id }) => id === model);
}

export const openAgentSettings = () => openSettings("agents");

/** The agent whose ways to sign in are on show, and what follows once that has worked. */
export const useSigningIn = create<{ agent: AgentInfo; onDone?(): unknown } | null>(() => null);

export const askToSignIn = (agent: AgentInfo, onDone?: () => unknown) =>
  useSigningIn.setState({ agent, onDone }, true);
