//! The two ways to get a host: be it, or have one started.

use std::convert::Infallible;
use std::process::Stdio;
use std::time::{Duration, Instant};

use host::{Home, Stay};
use model::{Error, ErrorCode, Result};
use protocol::{Hello, Nothing, PROTOCOL_VERSION, call};
use tokio::io::AsyncReadExt;
use tokio::process::{Child, Command};

use crate::{Client, Hosting, Notices};

/// How long to wait for a host. One that starts after a crash first closes its open turns.
const TIMEOUT: Duration = Duration::from_secs(60);
const RETRY: Duration = Duration::from_millis(5);

/// The host of a long-running program: its own, or another's that would not yield.
pub struct Attachment {
    home: Home,
    hosting: Option<Hosting>,
}

/// Becomes the host. An idle headless one yields at once; any other is left in place.
pub async fn attach(home: Home) -> Result<Attachment> {
    let began = Instant::now();
    loop {
        if let Some(hosting) = Hosting::start(&home, Stay::Resident).await? {
            return Ok(Attachment { home, hosting: Some(hosting) });
        }
        if let Some((client, _)) = Client::dial(&home, &plain_hello()).await? {
            let answer = client.call::<call::host_yield>(Nothing {}).await;
            if answer.is_ok_and(|answer| !answer.yielded) {
                return Ok(Attachment { home, hosting: None });
            }
        }
        pause(&home, began).await?;
    }
}

impl Attachment {
    pub fn is_host(&self) -> bool {
        self.hosting.is_some()
    }

    /// Becomes the host once the other one has gone. It returns only if that fails.
    pub async fn take_over(&mut self) -> Result<Infallible> {
        while !self.is_host() {
            // It asks again and again, since an open session would keep a headless host alive.
            *self = attach(self.home.clone()).await?;
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        std::future::pending().await
    }

    pub async fn dial(&self) -> Result<(Client, Notices)> {
        Client::dial(&self.home, &plain_hello()).await?.ok_or_else(|| no_answer(&self.home))
    }

    pub async fn close(self) {
        if let Some(hosting) = self.hosting {
            hosting.quit().await;
        }
    }
}

/// Dials the host. With none, runs this program again as `PROGRAM host` to be a headless one,
/// which must print an `Error` as JSON if it cannot start, and exit 0 if another got there first.
pub async fn dial_or_start(home: &Home, hello: &Hello) -> Result<(Client, Notices)> {
    let began = Instant::now();
    let mut started: Option<Child> = None;
    loop {
        if let Some(session) = Client::dial(home, hello).await? {
            return Ok(session);
        }
        match &mut started {
            None => {
                started = Some(start_headless(home).map_err(|why| Error::io("start a host", why))?)
            }
            Some(child) => match child.try_wait() {
                Ok(None) => {}
                Ok(Some(status)) if status.success() => started = None,
                _ => return Err(startup_error(child).await),
            },
        }
        pause(home, began).await?;
    }
}

fn start_headless(home: &Home) -> std::io::Result<Child> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("host").env("SIGNALBOX_HOME", home.path()).current_dir(home.path());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    // Other clients may come to use it, so this terminal's Ctrl-C must not reach it.
    #[cfg(unix)]
    command.process_group(0);
    #[cfg(windows)]
    {
        const NEW_PROCESS_GROUP: u32 = 0x0000_0200;
        const NO_WINDOW: u32 = 0x0800_0000;
        command.creation_flags(NEW_PROCESS_GROUP | NO_WINDOW);
    }
    command.spawn()
}

async fn startup_error(child: &mut Child) -> Error {
    let mut said = String::new();
    if let Some(stdout) = &mut child.stdout {
        stdout.read_to_string(&mut said).await.ok();
    }
    serde_json::from_str(&said).unwrap_or_else(|_| Error::internal("the host died as it started"))
}

/// The `Hello` of a client with no directory or environment of its own.
pub fn plain_hello() -> Hello {
    Hello {
        protocol_version: PROTOCOL_VERSION,
        directory: None,
        environment: None,
        unattended: None,
    }
}

async fn pause(home: &Home, began: Instant) -> Result<()> {
    if began.elapsed() > TIMEOUT {
        return Err(no_answer(home));
    }
    tokio::time::sleep(RETRY.max(began.elapsed() / 10)).await;
    Ok(())
}

fn no_answer(home: &Home) -> Error {
    let message = format!("The host of {} does not answer.", home.path().display());
    Error::new(ErrorCode::Host, message).hint("Quit the running Signalbox, and try again.")
}
