//! How WebKitGTK draws on a machine with no graphics card, such as a virtual one.
//!
//! Left alone it draws through an emulated card, at about twice the time and memory.

use std::env;
use std::path::Path;

/// Keeps WebKitGTK off the emulated card. Call it before any thread starts. What the person has set
/// stays.
pub(crate) fn avoid_emulated_gpu() {
    if has_card() {
        return;
    }
    // WebDriver's screenshots wait for the compositor, for ever if there is none.
    let driven = env::var_os("TAURI_WEBVIEW_AUTOMATION").is_some();
    let switches = ["WEBKIT_SKIA_ENABLE_CPU_RENDERING", "WEBKIT_DISABLE_COMPOSITING_MODE"];
    for switch in switches.into_iter().take(if driven { 1 } else { 2 }) {
        if env::var_os(switch).is_none() {
            #[expect(unsafe_code, reason = "WebKit takes these only from the environment")]
            // SAFETY: the process has one thread.
            unsafe {
                env::set_var(switch, "1");
            }
        }
    }
}

fn has_card() -> bool {
    let mut nodes = std::fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    // NVIDIA's own driver and WSL need no node there.
    nodes.any(|node| node.file_name().to_string_lossy().starts_with("render"))
        || ["/dev/nvidiactl", "/dev/dxg"].iter().any(|device| Path::new(device).exists())
}
