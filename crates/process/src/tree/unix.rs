//! A command and all that it starts. A warden, which outlives the host, does the ending.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, ProcessSession};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use crate::Launch;

/// Descendants inherit this even when they leave the session. It is a list, so that a host which
/// runs inside a command leaves the outer mark in place.
const MARKS: &str = "SIGNALBOX_TREES";
const WARDEN_PATIENCE: Duration = Duration::from_secs(10);

pub(crate) type Printed = pipe::Receiver;

/// Dropping it ends every process, as the host's death does.
pub(crate) struct Tree {
    leader: Box<dyn ChildWrapper>,
    warden: Child,
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Tree {
    pub(crate) async fn start(launch: &Launch) -> io::Result<(Self, Option<ChildStdin>, Printed)> {
        let mut path = OsString::from("/usr/bin:/bin:");
        path.push(launch.environment.get("PATH").unwrap_or_default());
        let mut warden = Command::new("/bin/sh");
        warden.args(["-c", include_str!("warden.sh"), "signalbox-warden"]).current_dir("/");
        warden.env_clear().env("PATH", path).process_group(0);
        let mut warden =
            warden.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let pipes = warden.stdin.take().zip(warden.stdout.take());
        let (mut questions, answers) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;

        // The warden knows the mark before anything carries it, so no moment is unguarded.
        let mark = uuid::Uuid::new_v4().simple().to_string();
        questions.write_all(format!("{mark}\n").as_bytes()).await?;
        let mut marks = launch.environment.get(MARKS).unwrap_or_default().to_owned();
        marks.push(format!(":{mark}"));

        let (mut command, printed) = launch.piped()?;
        command.env(MARKS, marks);
        // A new session has no terminal, so a password prompt fails at once.
        let mut leader = CommandWrap::from(command).wrap(ProcessSession).spawn()?;
        let session = leader.id().ok_or(io::ErrorKind::NotFound)?;
        questions.write_all(format!("{session}\n").as_bytes()).await?;

        let input = leader.stdin().take();
        let tree = Self { leader, warden, questions, answers: BufReader::new(answers) };
        Ok((tree, input, Printed::from_owned_fd(printed.into())?))
    }

    /// The command's own exit code, in the shell's convention for signals.
    pub(crate) async fn exit_code(&mut self) -> i32 {
        let status = self.leader.inner_mut().wait().await.ok();
        status
            .and_then(|status| status.code().or_else(|| Some(128 + status.signal()?)))
            .unwrap_or(-1)
    }

    pub(crate) async fn has_members(&mut self) -> bool {
        let mut ids = String::new();
        let ask = async {
            self.questions.write_all(b"left?\n").await?;
            self.answers.read_line(&mut ids).await
        };
        timeout(WARDEN_PATIENCE, ask).await.is_err() || !ids.trim().is_empty()
    }

    /// For a tree with no members.
    pub(crate) async fn release(mut self) {
        // A warden that misses this looks once more, and finds nothing.
        let _ = self.questions.write_all(b"over\n").await;
    }

    /// Gently, then by force.
    pub(crate) async fn end(mut self) {
        drop(self.questions);
        let ended = timeout(WARDEN_PATIENCE, self.warden.wait()).await;
        if !matches!(ended, Ok(Ok(status)) if status.success()) {
            let _ = self.leader.start_kill();
        }
    }
}
