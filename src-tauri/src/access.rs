//! The switch for remote access. These are commands and not methods, so that no remote client can
//! invite another or undo its revocation.

use model::Result;
use server::{Access, AccessSettings, AccessStatus, Home, Invitation};
use tauri::{AppHandle, Manager, State};
use tokio::sync::{Mutex, MutexGuard, OnceCell};

#[derive(Default)]
pub(crate) struct Switch(OnceCell<Mutex<Access>>);

#[derive(serde::Serialize)]
pub(crate) struct Invited {
    #[serde(flatten)]
    invitation: Invitation,
    svg: String,
}

impl Switch {
    async fn access(&self) -> Result<MutexGuard<'_, Access>> {
        let resume = || async { Result::Ok(Mutex::new(Access::resume(Home::locate()?).await)) };
        Ok(self.0.get_or_try_init(resume).await?.lock().await)
    }
}

/// Listens again if access was left on. Settings shows what went wrong.
pub(crate) async fn resume(app: AppHandle) {
    app.state::<Switch>().access().await.ok();
}

#[tauri::command]
pub(crate) async fn access_status(switch: State<'_, Switch>) -> Result<AccessStatus> {
    switch.access().await?.status()
}

#[tauri::command]
pub(crate) async fn access_set(switch: State<'_, Switch>, settings: AccessSettings) -> Result<()> {
    switch.access().await?.set(settings).await
}

#[tauri::command]
pub(crate) async fn access_invite(switch: State<'_, Switch>, name: String) -> Result<Invited> {
    let invitation = switch.access().await?.invite(&name)?;
    Ok(Invited { svg: invitation.qr_svg()?, invitation })
}

#[tauri::command]
pub(crate) async fn access_revoke(switch: State<'_, Switch>, name: String) -> Result<()> {
    switch.access().await?.devices().revoke(&name).map(drop)
}
