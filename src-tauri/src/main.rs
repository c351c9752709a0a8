//! The desktop launcher: a window, a bridge from it to the host, and what the system shows of them.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod access;
mod attention;
mod bridge;
#[cfg(target_os = "linux")]
mod graphics;
#[cfg(target_os = "linux")]
mod linux;
mod menu;
mod notifications;
mod opening;
mod overview;
mod page;
mod quitting;
mod remote;
mod tray;
mod updates;
mod window;

use std::path::PathBuf;

use clap::Parser;
use tauri::{AppHandle, Manager, RunEvent, async_runtime};

use crate::bridge::Bridge;

/// Opens the Signalbox window.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A folder in the git repository to open, or its NAME.signalbox file.
    path: Option<PathBuf>,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    #[cfg(target_os = "linux")]
    graphics::avoid_emulated_gpu();
    let open_path = Arguments::parse().path.map(std::path::absolute).transpose()?;
    let bridge = Bridge::new(open_path);
    // If there is no data directory, the window says why.
    let home = server::Home::locate().ok();
    let mut context = tauri::generate_context!(assets = window::Ui);
    let app = tauri::Builder::default()
        .plugin(opening::single_instance(home.as_ref(), context.config_mut()))
        .plugin(window::remembered_place(home.as_ref()))
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_opener::init())
        .manage(bridge)
        .manage(access::Switch::default())
        .manage(remote::Remote::default())
        .manage(attention::Following::default())
        .manage(menu::Bar::default())
        .manage(page::Page::default())
        .manage(quitting::QuitDialogLock::default())
        .manage(window::Hidden::default())
        .invoke_handler(tauri::generate_handler![
            access::access_invite,
            access::access_revoke,
            access::access_set,
            access::access_status,
            bridge::call,
            bridge::connect,
            menu::perform,
            menu::set_menus,
            page::listen,
            page::postpone,
            remote::remote_close,
            remote::remote_dial,
            remote::remote_forget,
            remote::remote_known,
            remote::remote_open,
            remote::remote_send,
            remote::save_text,
            updates::check_for_update,
            updates::install_update,
        ])
        .on_menu_event(menu::chosen)
        .on_window_event(window::on_event)
        .setup(|app| Ok(window::open(app)?))
        .build(context)?;

    let _signals = async_runtime::spawn(exit_when_asked(app.handle().clone()));
    let _access = async_runtime::spawn(access::resume(app.handle().clone()));
    app.run(|app, event| match event {
        RunEvent::Exit => {
            // Closing the host can take seconds, and a launch meanwhile must get a window.
            tauri_plugin_single_instance::destroy(app);
            async_runtime::block_on(app.state::<Bridge>().close());
        }
        #[cfg(target_os = "macos")]
        RunEvent::Opened { urls } => {
            urls.iter().flat_map(|url| url.to_file_path()).for_each(|it| opening::open(app, &it));
        }
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::show(app),
        _ => {}
    });
    Ok(())
}

/// Quits on a signal. That asks no question, but running turns still get their receipts.
async fn exit_when_asked(app: AppHandle) -> model::Result<()> {
    server::quit_signal()?.await;
    app.exit(0);
    Ok(())
}

/// Logs a failure of something that the system may refuse to show, while the app goes on without
/// it.
fn note_failure<T>(what: &str, done: Result<T, impl std::fmt::Display>) {
    if let Err(cause) = done {
        tracing::warn!(%cause, "could not {what}");
    }
}
