import { useAnswer } from "../protocol/queries";
import { openSettings } from "../settings/Settings";

// The host's `modelsChanged` event outdates both after every change.
export const useModels = () => useAnswer("models", "model.list", {});

export const useProviders = () => useAnswer("models", "provider.list", {});

export const openModelSettings = () => openSettings("models");
