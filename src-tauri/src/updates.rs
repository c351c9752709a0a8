//! Updates through Tauri's updater. Without an address and a key, nothing here runs.

use std::time::Duration;

use model::{Error, ErrorCode, Result};
use tauri::{AppHandle, Manager, Url};
use tauri_plugin_updater::{Update, UpdaterExt};
use tokio::sync::OnceCell;

use crate::bridge::Bridge;
use crate::quitting;

const TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) struct Source {
    address: String,
    key: String,
}

impl Source {
    /// The update source from the environment, or else from that of the build.
    pub(crate) fn configured() -> Option<Self> {
        let setting = |name, built: Option<&str>| {
            let value = std::env::var(name).ok().or(built.map(str::to_owned))?;
            Some(value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        Some(Self {
            address: setting("SIGNALBOX_UPDATE_URL", option_env!("SIGNALBOX_UPDATE_URL"))?,
            key: setting("SIGNALBOX_UPDATE_KEY", option_env!("SIGNALBOX_UPDATE_KEY"))?,
        })
    }
}

async fn newer(app: &AppHandle) -> Result<Option<Update>> {
    static PLUGIN: OnceCell<()> = OnceCell::const_new();
    let Source { address, key } = Source::configured().ok_or_else(|| {
        Error::invalid("Updates are off.")
            .hint("Set SIGNALBOX_UPDATE_URL and SIGNALBOX_UPDATE_KEY.")
    })?;
    let address = Url::parse(&address).map_err(|cause| {
        Error::invalid(format!("{address:?} is not an address: {cause}."))
            .hint("Correct SIGNALBOX_UPDATE_URL.")
    })?;
    let register = async || app.plugin(tauri_plugin_updater::Builder::new().build());
    PLUGIN.get_or_try_init(register).await.map_err(Error::internal)?;
    let builder = app.updater_builder().pubkey(key).timeout(TIMEOUT).endpoints(vec![address]);
    let updater = builder.and_then(|builder| builder.build()).map_err(failed("look for"))?;
    updater.check().await.map_err(failed("look for"))
}

fn failed(step: &str) -> impl Fn(tauri_plugin_updater::Error) -> Error {
    move |cause| {
        Error::new(ErrorCode::Io, format!("Could not {step} the update: {cause}"))
            .hint("Try again later, or install the new version as you did this one.")
    }
}

/// The newer version, if there is one.
#[tauri::command]
pub(crate) async fn check_for_update(app: AppHandle) -> Result<Option<String>> {
    Ok(newer(&app).await?.map(|update| update.version))
}

/// Installs the update and restarts the app, unless the person would rather let its work go on.
#[tauri::command]
pub(crate) async fn install_update(app: AppHandle) -> Result<()> {
    let Some(mut update) = newer(&app).await? else { return Ok(()) };
    // The limit suits the question, not a download over a slow line.
    update.timeout = None;
    let verified = update.download(|_, _| {}, || {}).await.map_err(failed("download"))?;
    if !quitting::may_quit(&app).await {
        return Ok(());
    }
    // On Windows, installing ends this process at once.
    if cfg!(windows) {
        app.state::<Bridge>().close().await;
    }
    let install = tokio::task::spawn_blocking(move || update.install(verified));
    install.await.map_err(Error::internal)?.map_err(failed("install"))?;
    app.request_restart();
    Ok(())
}
