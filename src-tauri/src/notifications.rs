//! Notifications, and the count on the app's icon.

use tauri::{AppHandle, Manager};
use tauri_plugin_notification::{Notification, NotificationExt};

use crate::overview::Alert;
use crate::{note_failure, page, window};

const REQUEST: &str = "request";

/// Shows a notification. A click on it goes to the task.
pub(crate) fn tell(app: &AppHandle, alert: Alert) -> Result<(), Box<dyn std::error::Error>> {
    if app.try_state::<Notification<tauri::Wry>>().is_none() {
        app.plugin(tauri_plugin_notification::init())?;
        let handle = app.clone();
        app.notification().on_action(move |clicked| {
            let request = clicked.notification().and_then(|it| it.extra().get(REQUEST).cloned());
            match request.map(serde_json::from_value) {
                Some(Ok(request)) => page::request(&handle, request),
                _ => window::show(&handle),
            }
        })?;
    }
    // On Linux a body is markup, and a model wrote this one.
    let body = if cfg!(target_os = "linux") {
        alert.body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    } else {
        alert.body
    };
    let notification = app.notification().builder().title(alert.title).body(body);
    Ok(notification.extra(REQUEST, alert.request).show()?)
}

#[cfg(target_os = "linux")]
pub(crate) async fn badge(app: &AppHandle, count: usize) {
    note_failure("set the badge", crate::linux::badge(&app.package_info().name, count).await);
}

#[cfg(target_os = "macos")]
pub(crate) async fn badge(app: &AppHandle, count: usize) {
    let Some(window) = window::main(app) else { return };
    let count = i64::try_from(count).ok().filter(|count| *count > 0);
    note_failure("set the badge", window.set_badge_count(count));
}

/// Marks the taskbar's icon, which takes a picture, not a number.
#[cfg(windows)]
pub(crate) async fn badge(app: &AppHandle, count: usize) {
    let Some(window) = window::main(app) else { return };
    let mark = (count > 0).then_some(tauri::include_image!("../icons/tray/badge.png"));
    note_failure("set the badge", window.set_overlay_icon(mark));
}
