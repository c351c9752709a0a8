import { useHostQuery } from "../../../host/client/queries";
import { openSettings } from "../../../model/settingsDialog";

export const useProviders = () => useHostQuery("models", "provider.list", {});

export const openModelSettings = () => openSettings("models");
