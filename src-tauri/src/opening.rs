//! Paths that the system asks Signalbox to open: by a launch, a second launch or a drop.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use clap::Parser;
use server::Home;
use tauri::plugin::TauriPlugin;
use tauri::{AppHandle, Config, Url, Wry};

use crate::page::{self, Request};
use crate::{Arguments, window};

/// The single-instance plugin. A second launch on the same data directory hands its arguments to
/// the first, and exits.
pub(crate) fn single_instance(home: Option<&Home>, config: &mut Config) -> TauriPlugin<Wry> {
    let mut hasher = DefaultHasher::new();
    home.map(Home::path).hash(&mut hasher);
    let name = format!("{}.h{:x}", config.identifier, hasher.finish());
    // Off Linux the plugin goes by the identifier, which the system also knows the installed app by.
    if !cfg!(target_os = "linux") && std::env::var_os("SIGNALBOX_HOME").is_some() {
        config.identifier = name.clone();
    }
    tauri_plugin_single_instance::Builder::new().dbus_id(name).callback(launched_again).build()
}

fn launched_again(app: &AppHandle, arguments: Vec<String>, directory: String) {
    match Arguments::try_parse_from(arguments).ok().and_then(|arguments| arguments.path) {
        Some(path) => open(app, &Path::new(&directory).join(path)),
        None => window::show(app),
    }
}

pub(crate) fn open(app: &AppHandle, path: &Path) {
    page::request(app, Request::Open { path: path.display().to_string() });
}

pub(crate) fn dropped(app: &AppHandle, paths: &[PathBuf]) {
    let is_project = |path: &&PathBuf| {
        path.is_dir() || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("signalbox"))
    };
    let (projects, files): (Vec<_>, Vec<_>) = paths.iter().partition(is_project);
    projects.into_iter().for_each(|path| open(app, path));
    // A link that is dragged from a browser comes as a relative path, and has no such address.
    let urls: Vec<String> =
        files.into_iter().flat_map(Url::from_file_path).map(Into::into).collect();
    if !urls.is_empty() {
        page::request(app, Request::Attach { urls });
    }
}
