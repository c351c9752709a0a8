use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use nix::fcntl::OFlag;
use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{InputFlags, SetArg, tcgetattr, tcsetattr};
use nix::unistd::Pid;
use portable_pty::{CommandBuilder, MasterPty};
use process::{Environment, Reaper};

/// The shell and all that it starts. Dropping it ends them, as the host's death does.
pub(crate) struct Tree(Reaper);

impl Tree {
    pub(crate) async fn prepare(environment: Environment) -> io::Result<(Self, Environment)> {
        let (reaper, mark) = Reaper::start(&environment).await?;
        Ok((Self(reaper), environment.with([mark])))
    }

    pub(crate) async fn adopt(&mut self, shell: u32) -> io::Result<()> {
        self.0.guard(shell).await
    }

    /// The names of its programs, less the shell; none if that cannot be told.
    pub(crate) async fn programs(&mut self, shell: u32, shell_name: &str) -> Option<Vec<String>> {
        let mut names = Vec::new();
        for id in self.0.members().await? {
            // After `exec vim`, the shell's own process is a program too.
            let is_shell =
                |name: &String| id == shell && name.split('.').next() == Some(shell_name);
            names.extend(name_of(id).await.filter(|name| !is_shell(name)));
        }
        Some(names)
    }

    /// Ends the shell and all that it started. `shell` is none once it has exited, since its id may
    /// then be another's.
    pub(crate) async fn end(self, shell: Option<u32>) {
        // An interactive shell ignores the reaper's first signal. On this one it saves its history.
        if let Some(shell) = shell {
            let _ = kill(Pid::from_raw(shell as i32), Signal::SIGHUP);
        }
        self.0.end().await;
    }
}

async fn name_of(id: u32) -> Option<String> {
    let name = if cfg!(target_os = "linux") {
        tokio::fs::read(format!("/proc/{id}/comm")).await.ok()?
    } else {
        let mut ps = tokio::process::Command::new("/bin/ps");
        ps.args(["-c", "-o", "comm=", "-p", &id.to_string()]).output().await.ok()?.stdout
    };
    let name = String::from_utf8_lossy(&name).trim().trim_start_matches('-').to_owned();
    Some(name).filter(|name| !name.is_empty())
}

/// Chooses the shell: `SHELL`, or else the account's. Also says why, if that is not what `SHELL`
/// names.
pub(super) fn choose_shell(command: &mut CommandBuilder) -> (String, Option<String>) {
    // A desktop's launcher may set no locale, and programs then garble all but ASCII.
    if ["LC_ALL", "LC_CTYPE", "LANG"].iter().all(|name| command.get_env(name).is_none()) {
        command.env("LANG", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" });
    }
    let shell = command.get_shell();
    let wanted = command.get_env("SHELL").filter(|it| !it.is_empty() && **it != *shell);
    let notice = wanted.map(|wanted| {
        format!("Your shell, {}, cannot be run, so this is {shell}. Check SHELL.", wanted.display())
    });
    command.env("SHELL", &shell);
    (shell, notice)
}

/// Makes Backspace take back a whole character where the kernel edits the line.
pub(super) fn expect_utf8(master: &dyn MasterPty) {
    let Some(device) = device(master) else { return };
    if let Ok(mut settings) = tcgetattr(&device) {
        settings.input_flags |= InputFlags::IUTF8;
        let _ = tcsetattr(&device, SetArg::TCSANOW, &settings);
    }
}

/// Empties the kernel's queue. While that is full, it does not see a Ctrl-C that waits behind it.
pub(crate) fn discard_unread(master: &dyn MasterPty) {
    if let Some(mut device) = device(master) {
        // It ends in an error once nothing is left.
        let _ = io::copy(&mut device, &mut io::sink());
    }
}

/// The program's end of the terminal.
fn device(master: &dyn MasterPty) -> Option<File> {
    let flags = OFlag::O_NOCTTY | OFlag::O_NONBLOCK;
    File::options().read(true).custom_flags(flags.bits()).open(master.tty_name()?).ok()
}

/// The shell's working folder, known only where there is a `/proc`.
pub(crate) fn working_folder(shell: u32) -> Option<PathBuf> {
    Path::new(&format!("/proc/{shell}/cwd")).read_link().ok()
}
