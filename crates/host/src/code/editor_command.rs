//! Opens a file in the person's own editor.
//!
//! The system's "open" is never used: it would run a script that an agent wrote.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use model::{Error, ErrorCode, Result};
use process::Environment;
use protocol::OpenEditor;

use super::editors::installed;
use crate::core::blocking;

/// How long to watch an editor. One that fails this soon did not start.
const START_WAIT: Duration = Duration::from_millis(500);
const CHOOSE: &str = "Choose an editor, or write its command, in Settings under Editor.";

/// The arguments that give an editor a file and a line.
pub(super) fn arguments(editor: &str) -> &'static str {
    match editor {
        "code" | "cursor" | "windsurf" | "codium" => "{folder} --goto {file}:{line}",
        "zed" | "zeditor" | "subl" => "{folder} {file}:{line}",
        "gvim" | "emacs" => "+{line} {file}",
        _ => "--line {line} {file}",
    }
}

pub(super) async fn open(
    root: PathBuf,
    params: OpenEditor,
    environment: Environment,
) -> Result<()> {
    let command = blocking(move || command(&root, &params, &environment)).await?;
    let failed = |why: String| Error::io("start the editor", why).hint(CHOOSE);
    let mut editor =
        tokio::process::Command::from(command).spawn().map_err(|why| failed(why.to_string()))?;
    match tokio::time::timeout(START_WAIT, editor.wait()).await {
        Ok(Ok(status)) if !status.success() => Err(failed(format!("it ended with {status}"))),
        _ => Ok(()),
    }
}

fn locate(program: &str, environment: &Environment) -> Option<PathBuf> {
    // Never from the workspace, whose files an agent wrote.
    which::which_in(program, environment.get("PATH"), std::env::home_dir()?).ok()
}

fn command(root: &Path, params: &OpenEditor, environment: &Environment) -> Result<Command> {
    let refusal = |message: String| Error::new(ErrorCode::Config, message).hint(CHOOSE);
    let written =
        params.command.clone().or_else(|| Some(installed(environment).into_iter().next()?.command));
    let written = written.ok_or_else(|| refusal("No editor was found.".to_owned()))?;
    let mut words = shell_words::split(&written)
        .map_err(|why| refusal(format!("The editor's command has a {why}.")))?;
    let program = words.first().map_or("", String::as_str);
    let program = locate(program, environment)
        .ok_or_else(|| refusal(format!("There is no program named `{program}`.")))?;

    let mut command = environment.command(program);
    command.current_dir(root).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // The editor outlives a Ctrl-C in the terminal that started Signalbox.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);

    if params.path.as_bytes().is_empty() {
        words.retain(|word| !["--goto", "--line"].contains(&word.as_str()));
        words.retain(|word| !["{file}", "{line}", "{folder}"].iter().any(|it| word.contains(it)));
    }
    if !words.iter().any(|word| word.contains("{file}")) {
        words.push("{file}".to_owned());
    }
    let (file, line) = (params.path.under(root), params.line.unwrap_or(1).to_string());
    let values =
        [("file}", file.as_os_str()), ("folder}", root.as_os_str()), ("line}", line.as_ref())];
    // Filled in after the split and with no shell, so a file's name stays one argument.
    command.args(words.iter().skip(1).map(|word| {
        let mut parts = word.split('{');
        let mut filled = OsString::from(parts.next().unwrap_or_default());
        for part in parts {
            let known =
                values.iter().find_map(|(name, value)| Some((*value, part.strip_prefix(name)?)));
            let (value, rest) = known.unwrap_or(("{".as_ref(), part));
            filled.extend([value, rest.as_ref()]);
        }
        filled
    }));
    Ok(command)
}
