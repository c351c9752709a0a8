//! Opening a workspace or a file in the person's editor or file manager.

use std::path::Path;
use std::process::{Command, Stdio};

use model::{Error, Result, Workspace};
use process::Environment;
use protocol::{Editor, OpenEditor};

use super::{Code, editor_command, root};
use crate::core::blocking;
use crate::workspace::require_present;

/// The known editors: each one's command, and its name, which on macOS is its application's too.
const EDITORS: &[(&str, &str)] = &[
    ("code", "Visual Studio Code"),
    ("cursor", "Cursor"),
    ("zed", "Zed"),
    ("zeditor", "Zed"),
    ("windsurf", "Windsurf"),
    ("codium", "VSCodium"),
    ("subl", "Sublime Text"),
    ("idea", "IntelliJ IDEA"),
    ("webstorm", "WebStorm"),
    ("pycharm", "PyCharm"),
    ("goland", "GoLand"),
    ("rustrover", "RustRover"),
    ("clion", "CLion"),
    ("rider", "Rider"),
    ("kate", "Kate"),
    ("gvim", "GVim"),
    ("emacs", "Emacs"),
];
const FILE_MANAGER: &str = if cfg!(target_os = "macos") {
    "open"
} else if cfg!(windows) {
    "explorer"
} else {
    "xdg-open"
};

impl Code {
    pub(crate) async fn editors(&self, environment: Environment) -> Result<Vec<Editor>> {
        blocking(move || Ok(installed(&environment))).await
    }

    pub(crate) async fn open_in_editor(
        &self,
        workspace: Workspace,
        params: OpenEditor,
        environment: Environment,
    ) -> Result<()> {
        editor_command::open(root(workspace).await?, params, environment).await
    }

    /// Opens a workspace's folder in an editor, or else in the file manager.
    pub(crate) async fn reveal(
        &self,
        workspace: Workspace,
        editor: Option<String>,
        environment: Environment,
    ) -> Result<()> {
        require_present(&workspace)?;
        let (id, name) = match editor {
            Some(wanted) => *EDITORS.iter().find(|(id, _)| *id == wanted).ok_or_else(|| {
                let known: Vec<_> = EDITORS.iter().map(|(id, _)| *id).collect();
                Error::not_found(format!("Signalbox knows no editor {wanted:?}."))
                    .hint(format!("It knows: {}.", known.join(", ")))
            })?,
            None => (FILE_MANAGER, "the file manager"),
        };
        let command =
            blocking(move || Ok(launcher(&environment, id, name))).await?.ok_or_else(|| {
                Error::not_found(format!("Could not open {name}: `{id}` is not on the PATH."))
                    .hint(format!("Install it, or open {} by hand.", workspace.path.display()))
            })?;
        let mut command = tokio::process::Command::from(command);
        command
            .arg(&workspace.path)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        // It is the person's, and outlives a Ctrl-C meant for the host.
        #[cfg(unix)]
        command.process_group(0);
        command.spawn().map(drop).map_err(|why| Error::io(format!("open {name}"), why))
    }
}

pub(super) fn installed(environment: &Environment) -> Vec<Editor> {
    let found = EDITORS.iter().filter_map(|&(id, name)| {
        let command = if launcher(environment, id, name)?.get_args().len() == 0 {
            format!("{id} {}", editor_command::arguments(id))
        } else {
            format!("open -a '{name}' {{file}}")
        };
        Some(Editor { id: id.into(), name: name.into(), command })
    });
    let mut editors: Vec<_> = found.collect();
    editors.dedup_by(|a, b| a.name == b.name);
    editors
}

fn launcher(environment: &Environment, id: &str, name: &str) -> Option<Command> {
    if let Ok(program) = which::which_in(id, environment.get("PATH"), ".") {
        return Some(environment.command(program));
    }
    let application = Path::new("/Applications").join(format!("{name}.app"));
    (cfg!(target_os = "macos") && application.exists()).then(|| {
        let mut command = environment.command("open");
        command.arg("-a").arg(application);
        command
    })
}
