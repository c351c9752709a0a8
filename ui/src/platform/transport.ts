// The only module that knows how calls reach the host.
export { connect, send } from "./tauri/bridge";
