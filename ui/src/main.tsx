import { ignoreRepeats } from "./base/keys/repeats";
import { installFeatures } from "./shell/app/features";
import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/inter/wght-italic.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./base/theme/tokens.css";
import "./base/theme/base.css";
import { createRoot } from "react-dom/client";
import { limitContextMenu } from "./base/platform/desktop";
import { App } from "./shell/app/App";
import { start } from "./shell/app/session";

installFeatures();
limitContextMenu();
ignoreRepeats();
const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
void start();
