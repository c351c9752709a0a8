use std::io;
use std::path::PathBuf;

use portable_pty::{CommandBuilder, MasterPty};
use process::Environment;

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// The shell and all that it starts. Windows ends a console's programs when the host dies.
pub(crate) struct Tree;

impl Tree {
    pub(crate) async fn prepare(environment: Environment) -> io::Result<(Self, Environment)> {
        Ok((Self, environment))
    }

    pub(crate) async fn adopt(&mut self, _shell: u32) -> io::Result<()> {
        Ok(())
    }

    /// Always None: a console has no foreground program to ask about.
    pub(crate) async fn programs(&mut self, _shell: u32, _name: &str) -> Option<Vec<String>> {
        None
    }

    /// Ends the shell and all that it started. `shell` is none once it has exited, since its id may
    /// then be another's.
    pub(crate) async fn end(self, shell: Option<u32>) {
        let Some(shell) = shell else { return };
        let mut end = tokio::process::Command::new("taskkill");
        end.args(["/T", "/F", "/PID", &shell.to_string()]).creation_flags(CREATE_NO_WINDOW);
        let _ = end.output().await;
    }
}

/// The newest PowerShell on `PATH`, or else `ComSpec`.
pub(super) fn choose_shell(command: &mut CommandBuilder) -> (String, Option<String>) {
    let path = command.get_env("PATH").unwrap_or_default().to_owned();
    let on_path =
        |name| std::env::split_paths(&path).map(|it| it.join(name)).find(|it| it.exists());
    let Some(shell) = on_path("pwsh.exe").or_else(|| on_path("powershell.exe")) else {
        return (command.get_shell(), None);
    };
    command.get_argv_mut().extend([shell.clone().into(), "-NoLogo".into()]);
    (shell.display().to_string(), None)
}

pub(super) fn expect_utf8(_master: &dyn MasterPty) {}

/// Does nothing: a console takes all input at once, so none waits in front of a Ctrl-C.
pub(crate) fn discard_unread(_master: &dyn MasterPty) {}

pub(crate) fn working_folder(_shell: u32) -> Option<PathBuf> {
    None
}
