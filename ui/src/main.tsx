import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/inter/wght-italic.css";
import "@fontsource-variable/jetbrains-mono/wght.css";
import "./theme/tokens.css";
import "./theme/base.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { start } from "./app/session";
import { limitContextMenu } from "./platform/desktop";

limitContextMenu();
const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
void start();
