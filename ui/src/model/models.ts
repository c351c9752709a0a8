import { useHostQuery } from "../host/client/queries";
import type { AgentInfo } from "../host/generated";

// The host's `modelsChanged` event invalidates these after every change.
export const useModels = () => useHostQuery("models", "model.list", {});

export const useAgents = () => useHostQuery("models", "agent.list", {});

/** The agent that a model's id stands for, if it does. */
export function useAgent(model?: string | null): AgentInfo | undefined {
  return useAgents().data?.find(({ id }) => id === model);
}

export const EFFORTS = ["off", "low", "medium", "high", "max"] as const;
