//! Opening a workspace or a file in the person's editor or file manager.

mod file;

use std::path::Path;
use std::process::{Command, Stdio};

use async_trait::async_trait;
use model::{Error, Result};
use process::Environment;
use protocol::{Editor, EditorMethods, Nothing, OpenEditor, Reveal};

use crate::workspaces::require_present;
use crate::{Session, blocking};

/// Each one's command, and its name, which on macOS is its application's too.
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

#[async_trait]
impl EditorMethods for Session {
    async fn editor_list(&self, _: Nothing) -> Result<Vec<Editor>> {
        let environment = self.environment().await;
        blocking(move || Ok(installed(&environment))).await
    }

    async fn editor_open(&self, params: OpenEditor) -> Result<Nothing> {
        file::open(self.root(&params.workspace).await?, params, self.environment().await).await
    }

    async fn workspace_reveal(&self, Reveal { workspace, editor }: Reveal) -> Result<Nothing> {
        let workspace = self.workspace(&workspace).await?;
        require_present(&workspace)?;
        let (id, name) = match editor {
            Some(wanted) => *EDITORS.iter().find(|(id, _)| *id == wanted).ok_or_else(|| {
                let known: Vec<_> = EDITORS.iter().map(|(id, _)| *id).collect();
                Error::not_found(format!("Signalbox knows no editor {wanted:?}."))
                    .hint(format!("It knows: {}.", known.join(", ")))
            })?,
            None => (FILE_MANAGER, "the file manager"),
        };
        let environment = self.environment().await;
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
        command.spawn().map(|_| Nothing {}).map_err(|why| Error::io(format!("open {name}"), why))
    }
}

fn installed(environment: &Environment) -> Vec<Editor> {
    let found = EDITORS.iter().filter_map(|&(id, name)| {
        let command = if launcher(environment, id, name)?.get_args().len() == 0 {
            format!("{id} {}", file::arguments(id))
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
