//! The tray's icon and menu.

use tauri::image::Image;
use tauri::tray::{MouseButton, MouseButtonState, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, include_image};

use crate::overview::{TrayState, TraySummary};
use crate::{menu, window};

const ID: &str = "signalbox";

/// Updates the tray's icon and menu, and makes the icon the first time.
pub(crate) fn show(app: &AppHandle, tray_summary: &TraySummary) -> tauri::Result<()> {
    #[cfg(target_os = "linux")]
    if !crate::linux::has_tray_library() {
        return Ok(());
    }
    let tray = match app.tray_by_id(ID) {
        Some(tray) => tray,
        None => TrayIconBuilder::with_id(ID)
            .icon(icon(tray_summary.tray_state))
            .tooltip(&app.package_info().name)
            .show_menu_on_left_click(!cfg!(windows))
            .on_tray_icon_event(|tray, event| {
                if cfg!(windows) && is_left_click(&event) {
                    window::show(tray.app_handle());
                }
            })
            .build(app)?,
    };
    tray.set_menu(Some(menu::build(app, &tray_summary.menu)?))?;
    if cfg!(target_os = "macos") {
        tray.set_icon_templated(Some(icon(tray_summary.tray_state)))
    } else {
        tray.set_icon(Some(icon(tray_summary.tray_state)))
    }
}

/// Whether the person could get a hidden window back, through the tray or the dock.
pub(crate) async fn is_in_reach(app: &AppHandle) -> bool {
    #[cfg(target_os = "linux")]
    if !crate::linux::has_tray_host().await {
        return false;
    }
    cfg!(target_os = "macos") || app.tray_by_id(ID).is_some()
}

fn is_left_click(event: &TrayIconEvent) -> bool {
    let TrayIconEvent::Click { button, button_state, .. } = event else { return false };
    (*button, *button_state) == (MouseButton::Left, MouseButtonState::Up)
}

#[cfg(not(target_os = "macos"))]
fn icon(tray_state: TrayState) -> Image<'static> {
    match tray_state {
        TrayState::Idle => include_image!("../icons/tray/idle.png"),
        TrayState::Working => include_image!("../icons/tray/working.png"),
        TrayState::NeedsYou => include_image!("../icons/tray/needs-you.png"),
    }
}

/// The tray's icon for a state. The menu bar gives a template its own colour.
#[cfg(target_os = "macos")]
fn icon(tray_state: TrayState) -> Image<'static> {
    match tray_state {
        TrayState::Idle => include_image!("../icons/tray/idle-template.png"),
        TrayState::Working => include_image!("../icons/tray/working-template.png"),
        TrayState::NeedsYou => include_image!("../icons/tray/needs-you-template.png"),
    }
}
