import { useAnswer } from "../protocol/queries";
import { openSettings } from "../settings/Settings";

export const useModels = () => useAnswer("models", "model.list", {});

export const openModelSettings = () => openSettings("models");
