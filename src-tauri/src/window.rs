//! The one window, and the files that it shows.

use std::borrow::Cow;

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::{App, Assets, Runtime, Url, WebviewUrl, WebviewWindowBuilder};

pub(crate) fn open(app: &App) -> tauri::Result<()> {
    WebviewWindowBuilder::new(app, "main", WebviewUrl::default())
        .title("Signalbox")
        .inner_size(1440.0, 900.0)
        .min_inner_size(900.0, 600.0)
        .prevent_overflow()
        .center()
        // Otherwise the page gets no files that are dropped on it.
        .disable_drag_drop_handler()
        .on_navigation(is_own_page)
        .build()?;
    Ok(())
}

/// The window never leaves the app; links open in the system's browser.
fn is_own_page(url: &Url) -> bool {
    let own = if cfg!(windows) { ("http", "tauri.localhost") } else { ("tauri", "localhost") };
    (url.scheme(), url.host_str(), url.port()) == (own.0, Some(own.1), None)
}

/// The UI that the server crate holds, so that a binary carries one copy of it.
pub(crate) struct Ui;

impl<R: Runtime> Assets<R> for Ui {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        server::ui_file(key.as_ref().trim_start_matches('/'))
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(std::iter::empty())
    }

    /// The page has no inline script to allow.
    fn csp_hashes(&self, _page: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}
