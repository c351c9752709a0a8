//! The desktop launcher: a window, and a bridge from it to the host. It knows no method by name.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod access;
mod bridge;
mod opening;
mod remote;
mod window;

use std::path::PathBuf;

use clap::Parser;
use tauri::{AppHandle, Manager, RunEvent, async_runtime};

use crate::bridge::Bridge;
use crate::opening::LaunchPath;

/// Opens the Signalbox window.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A folder in the git repository to open.
    path: Option<PathBuf>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let open_path = Arguments::parse().path.map(std::path::absolute).transpose()?;
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_opener::init())
        .manage(Bridge::new())
        .manage(LaunchPath::new(open_path))
        .manage(access::Switch::default())
        .manage(remote::Remote::default())
        .invoke_handler(tauri::generate_handler![
            access::access_invite,
            access::access_revoke,
            access::access_set,
            access::access_status,
            bridge::call,
            bridge::connect,
            remote::remote_close,
            remote::remote_dial,
            remote::remote_forget,
            remote::remote_known,
            remote::remote_open,
            remote::remote_send,
            remote::save_text,
        ])
        .setup(|app| Ok(window::open(app)?))
        .build(tauri::generate_context!(assets = window::Ui))?;

    let _signals = async_runtime::spawn(exit_when_asked(app.handle().clone()));
    let _access = async_runtime::spawn(access::resume(app.handle().clone()));
    app.run(|app, event| {
        if let RunEvent::Exit = event {
            async_runtime::block_on(app.state::<Bridge>().close());
        }
    });
    Ok(())
}

/// A signal leaves by the same door as closing the window, so running turns get their receipts.
async fn exit_when_asked(app: AppHandle) -> model::Result<()> {
    server::quit_signal()?.await;
    app.exit(0);
    Ok(())
}
