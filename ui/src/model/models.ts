import { useAnswer } from "../host/client/queries";
import type { AgentInfo } from "../host/generated";

// The host's `modelsChanged` event outdates these after every change.
export const useModels = () => useAnswer("models", "model.list", {});

export const useAgents = () => useAnswer("models", "agent.list", {});

/** The agent that a model's id stands for, if it does. */
export function useAgent(model?: string | null): AgentInfo | undefined {
  return useAgents().data?.find(({ id }) => id === model);
}
