import { useAnswer } from "../../../host/client/queries";
import { openSettings } from "../../../model/settingsDialog";

export const useProviders = () => useAnswer("models", "provider.list", {});

export const openModelSettings = () => openSettings("models");
