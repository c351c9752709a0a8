//! The person's login shell on a pseudo-terminal.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
pub(crate) mod typeahead;

use std::io::{Read, Write};
use std::path::Path;

use model::{Error, Result};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use process::Environment;

use crate::Size;
pub(crate) use system::{Tree, discard_unread, working_folder};

/// Variables that describe the terminal or the folder that the host was started in.
const STALE: [&str; 13] = [
    "COLUMNS",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_WORK_TREE",
    "KITTY_WINDOW_ID",
    "LINES",
    "OLDPWD",
    "STY",
    "TERMCAP",
    "TERM_SESSION_ID",
    "TMUX",
    "TMUX_PANE",
    "VTE_VERSION",
];

pub(crate) struct Shell {
    pub(crate) name: String,
    /// Why it is not the shell that the person chose.
    pub(crate) notice: Option<String>,
    pub(crate) master: Box<dyn MasterPty + Send>,
    pub(crate) output: Box<dyn Read + Send>,
    /// The shell's input. Dropping it types Enter, so it must outlive the shell.
    pub(crate) input: Box<dyn Write + Send>,
    pub(crate) child: Box<dyn Child + Send + Sync>,
}

impl Shell {
    /// Starts the shell in `folder`. It blocks.
    pub(crate) fn start(folder: &Path, environment: Environment, size: Size) -> Result<Self> {
        // Otherwise the shell would start in the home folder, and say nothing of it.
        if !folder.is_dir() {
            return Err(Error::not_found(format!("The folder {} is gone.", folder.display()))
                .hint("Restore the workspace, or open a terminal in another."));
        }
        let mut command = CommandBuilder::new_default_prog();
        command.env_clear();
        for (name, value) in environment.without(&STALE).iter() {
            command.env(name, value);
        }
        command.env("TERM", "xterm-256color");
        command.env("COLORTERM", "truecolor");
        command.env("TERM_PROGRAM", "Signalbox");
        command.env("TERM_PROGRAM_VERSION", env!("CARGO_PKG_VERSION"));
        command.env("PWD", folder);
        command.cwd(folder);
        let (program, notice) = system::choose_shell(&mut command);

        let start = || {
            let pty = native_pty_system().openpty(pty_size(size))?;
            system::expect_utf8(&*pty.master);
            let name = Path::new(&program).file_stem().unwrap_or_default().display().to_string();
            let (output, child) =
                (pty.master.try_clone_reader()?, pty.slave.spawn_command(command)?);
            Ok(Self {
                name,
                notice,
                output,
                input: pty.master.take_writer()?,
                child,
                master: pty.master,
            })
        };
        start().map_err(|cause: Box<dyn std::error::Error + Send + Sync>| {
            Error::io(format_args!("start the shell {program}"), cause)
                .hint("Set SHELL to one that works, then start Signalbox again.")
        })
    }
}

pub(crate) fn pty_size(size: Size) -> PtySize {
    PtySize { cols: size.cols(), rows: size.rows(), ..PtySize::default() }
}
