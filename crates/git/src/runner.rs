//! The one way that git is started.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use bstr::ByteSlice;
use model::{Error, ErrorCode, Result};
use process::Environment;

use crate::Checkout;
use crate::orphans::locked_file;
use crate::programs::{Overrides, Programs};

const MIN_VERSION: (u32, u32) = (2, 38);
const INSTALL: &str = "Install git 2.38 or newer from https://git-scm.com/downloads.";
/// How much of the end of git's messages, and its hooks', is kept.
const MAX_MESSAGE_BYTES: u64 = 64 << 10;

/// The `GIT_*` variables that are passed on: they say who the person is and how they connect. Any
/// other could aim git elsewhere.
const KEPT: &[&str] = &[
    "GIT_ALLOW_PROTOCOL",
    "GIT_ASKPASS",
    "GIT_AUTHOR_EMAIL",
    "GIT_AUTHOR_NAME",
    "GIT_CEILING_DIRECTORIES",
    "GIT_COMMITTER_EMAIL",
    "GIT_COMMITTER_NAME",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_VALUE_",
    "GIT_EXEC_PATH",
    "GIT_LFS_",
    "GIT_SSH",
    "GIT_SSL_",
];

/// The person's git, known to be new enough.
#[derive(Clone)]
pub struct Git {
    /// git's full path. To find a bare name on another PATH, the whole host would be forked each
    /// time.
    program: Arc<Path>,
    environment: Arc<Environment>,
    version: Arc<str>,
    /// The first two numbers of `version`.
    release: (u32, u32),
    /// None for a git that is not yet one project's.
    programs: Option<Arc<Programs>>,
    /// The folder in which each git that writes a working tree holds a lock file while it runs.
    pub(crate) running: Option<Arc<Path>>,
}

impl Git {
    pub fn find(environment: &Environment) -> Result<Self> {
        let kept = environment.iter().filter(|(name, _)| {
            let name = name.to_string_lossy();
            !name.starts_with("GIT_") || KEPT.iter().any(|prefix| name.starts_with(prefix))
        });
        // An entry such as `node_modules/.bin` would find a git that the agent wrote.
        let path = environment.get("PATH").map(std::env::split_paths).and_then(|folders| {
            std::env::join_paths(folders.filter(|folder| folder.is_absolute())).ok()
        });
        let environment = Environment::default().with(kept).with(path.map(|path| ("PATH", path)));
        let environment = environment.with([
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_EDITOR", ":"),
            ("GCM_INTERACTIVE", "never"),
            // Otherwise ssh asks on a terminal that nobody watches.
            ("SSH_ASKPASS_REQUIRE", "force"),
            // Some of git's messages are recognised by their words.
            ("LANGUAGE", "en"),
        ]);
        let unusable = |why: String| Error::new(ErrorCode::GitUnusable, why).hint(INSTALL);
        let program = which::which_in("git", environment.get("PATH"), "")
            .map_err(|_| unusable("git is not installed, or is not on the PATH.".into()))?;
        let output = quiet(&program, &environment).arg("--version").output();
        let output = output.map_err(|why| unusable(format!("git could not be started: {why}.")))?;
        let text = output.stdout.to_str_lossy();
        let version = text.split_whitespace().nth(2).unwrap_or_default();
        let mut numbers = version.split('.').map_while(|number| number.parse::<u32>().ok());
        match numbers.next().zip(numbers.next()) {
            Some(found) if found >= MIN_VERSION => Ok(Self {
                program: program.into(),
                environment: Arc::new(environment),
                version: version.into(),
                release: found,
                programs: None,
                running: None,
            }),
            Some(_) => Err(unusable(format!("git {version} is too old for Signalbox."))),
            None => Err(unusable("The git on the PATH does not say its version.".into())),
        }
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    pub(crate) fn is_at_least(&self, release: (u32, u32)) -> bool {
        self.release >= release
    }

    /// This git for the checkouts of the project in `folder`, whose filters it takes from there.
    pub(crate) fn for_project(&self, folder: &Checkout) -> Self {
        let folder = Checkout { git: Self { programs: None, ..self.clone() }, ..folder.clone() };
        Self { programs: Some(Programs::of(&folder).into()), ..self.clone() }
    }

    /// Whether the project's settings declare any hook, as they can in place of a file.
    pub(crate) fn has_declared_hooks(&self) -> bool {
        self.programs.as_ref().is_some_and(|it| !it.overrides().hooks.is_empty())
    }

    pub(crate) fn program(&self) -> &Path {
        &self.program
    }

    pub(crate) fn environment(&self) -> &Environment {
        &self.environment
    }

    /// Builds a git command to run in `directory`. Hooks are off unless [`Call::hooks`] turns them
    /// on.
    pub(crate) fn call(&self, directory: &Path, args: &[&str]) -> Call {
        let mut call = self.call_with_own_hooks(directory, args);
        if let Some(programs) = &self.programs {
            let overrides = programs.overrides();
            if directory != programs.project_folder() {
                call = overrides.filters.iter().fold(call, |call, (key, it)| call.config(key, it));
            }
            call.silenced = Some(overrides);
        }
        call.config("core.hooksPath", "/dev/null")
    }

    pub(crate) fn call_with_own_hooks(&self, directory: &Path, args: &[&str]) -> Call {
        let mut command = quiet(&self.program, &self.environment);
        command.current_dir(directory);
        let args = args.iter().map(OsString::from).collect();
        let running = self.running.clone();
        Call { command, args, input: None, running, tracked: false, silenced: None }
            .config("core.fsmonitor", "false")
            .config("submodule.recurse", "false")
    }
}

fn quiet(program: &Path, environment: &Environment) -> Command {
    let mut command = environment.command(program);
    command.stdin(Stdio::null());
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command
}

/// A git command that is being built.
pub(crate) struct Call {
    command: Command,
    /// The arguments, held back so that settings, which must come first, can be added at any time.
    args: Vec<OsString>,
    input: Option<Vec<u8>>,
    running: Option<Arc<Path>>,
    tracked: bool,
    /// Names the declared hooks that are off.
    silenced: Option<Arc<Overrides>>,
}

impl Call {
    pub(crate) fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.args.push(arg.as_ref().into());
        self
    }

    pub(crate) fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    pub(crate) fn config(mut self, key: &str, value: impl AsRef<OsStr>) -> Self {
        let mut setting = OsString::from(format!("{key}="));
        setting.push(value);
        self.command.arg("-c").arg(setting);
        self
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub(crate) fn hooks(self, folder: &Path) -> Self {
        Self { silenced: None, ..self }.config("core.hooksPath", folder)
    }

    /// Works on a private index. A split one would write its shared half into the repository.
    pub(crate) fn index(self, file: &Path) -> Self {
        self.env("GIT_INDEX_FILE", file).config("core.splitIndex", "false")
    }

    pub(crate) fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input = Some(bytes.into());
        self
    }

    /// Gives git a file to read, in place of `input`.
    pub(crate) fn input_from(mut self, file: File) -> Self {
        self.command.stdin(file);
        self
    }

    /// Makes the objects, refs and index that git writes reach the disk before it ends.
    pub(crate) fn durable(self) -> Self {
        self.config("core.fsync", "loose-object,reference,index")
            .config("core.fsyncMethod", "batch")
    }

    /// Lets a later host wait for this git, should it outlive the one that started it.
    pub(crate) fn tracked(self) -> Self {
        Self { tracked: true, ..self }
    }

    /// Starts git with pipes to its input and output, and returns the file of its messages too.
    pub(crate) fn spawn(mut self) -> io::Result<(Child, File)> {
        let messages = tempfile::tempfile()?;
        let command = self.complete().stderr(messages.try_clone()?);
        Ok((command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?, messages))
    }

    /// Runs git, whatever its exit status. Fails only if git cannot be run at all.
    pub(crate) fn attempt(self) -> Result<Finished> {
        self.wait().map_err(|why| Error::io("run git", why))
    }

    /// Runs git, and fails if it does. `action` completes "Could not …".
    pub(crate) fn run(self, action: &str) -> Result<Finished> {
        let finished = self.attempt()?;
        if finished.succeeded() { Ok(finished) } else { Err(finished.error(action)) }
    }

    /// Runs a query that git answers with "no" by exiting with 1, which gives None.
    pub(crate) fn ask(self, action: &str) -> Result<Option<String>> {
        let finished = self.attempt()?;
        match finished.code {
            Some(0) => Ok(Some(finished.text())),
            Some(1) => Ok(None),
            _ => Err(finished.error(action)),
        }
    }

    /// Hands over each field of `-z` output as it comes, and ends git once `take` has enough.
    pub(crate) fn stream(
        mut self,
        action: &str,
        mut take: impl FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut read = || -> io::Result<Option<Finished>> {
            let mut messages = tempfile::tempfile()?;
            let command = self.complete().stderr(messages.try_clone()?);
            let mut git = command.stdout(Stdio::piped()).spawn()?;
            let output = git.stdout.take().into_iter();
            let mut fields = output.flat_map(|out| BufReader::new(out).split(0));
            let enough = fields.by_ref().map_while(Result::ok).any(|it| take(&it).is_break());
            if enough {
                git.kill().ok();
            }
            drop(fields);
            let code = git.wait()?.code();
            let stderr = last_said(&mut messages)?;
            Ok((!enough).then_some(Finished { code, stdout: Vec::new(), stderr }))
        };
        match read().map_err(|why| Error::io("run git", why))? {
            Some(finished) if !finished.succeeded() => Err(finished.error(action)),
            _ => Ok(()),
        }
    }

    /// Runs git until it ends or `is_given_up` says so. None if it had to be ended.
    pub(crate) fn attempt_until(
        mut self,
        is_given_up: &dyn Fn() -> bool,
    ) -> Result<Option<Finished>> {
        let mut run = || -> io::Result<Option<Finished>> {
            let mut messages = tempfile::tempfile()?;
            let command = self.complete().stdout(Stdio::null()).stderr(messages.try_clone()?);
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(command, 0);
            let (mut git, mut pause) = (command.spawn()?, Duration::from_millis(1));
            while !is_given_up() {
                if let Some(status) = git.try_wait()? {
                    let stderr = last_said(&mut messages)?;
                    return Ok(Some(Finished { code: status.code(), stdout: Vec::new(), stderr }));
                }
                std::thread::sleep(pause);
                pause = (pause + pause / 8).min(Duration::from_millis(50));
            }
            end(&mut git);
            git.wait().map(|_| None)
        };
        run().map_err(|why| Error::io("run git", why))
    }

    /// The command with all of its arguments.
    fn complete(&mut self) -> &mut Command {
        for name in self.silenced.iter().flat_map(|it| &it.hooks) {
            self.command.arg("-c").arg(format!("hook.{name}.enabled=false"));
        }
        self.command.args(&self.args)
    }

    fn wait(mut self) -> io::Result<Finished> {
        // Files, not pipes: nothing can deadlock, and a daemon that a hook leaves behind cannot
        // keep us waiting for the end of its output.
        let running = self.running.as_deref().filter(|_| self.tracked).map(locked_file);
        let (locked, _name) = running.transpose()?.unzip();
        if self.input.is_some() || locked.is_some() {
            let mut input = locked.map_or_else(tempfile::tempfile, Ok)?;
            input.write_all(self.input.as_deref().unwrap_or_default())?;
            input.rewind()?;
            self.command.stdin(input);
        }
        let mut messages = tempfile::tempfile()?;
        let output = self.complete().stderr(messages.try_clone()?).output()?;
        let said = last_said(&mut messages)?;
        tracing::debug!(args = ?self.args, status = %output.status, "git");
        Ok(Finished { code: output.status.code(), stdout: output.stdout, stderr: said })
    }
}

/// Ends a git with its ssh or its helper, in a way that lets it remove its lock files.
fn end(git: &mut Child) {
    #[cfg(unix)]
    {
        use nix::sys::signal::{Signal, killpg};
        let group = nix::unistd::Pid::from_raw(git.id().cast_signed());
        // One that tried to read the terminal has been stopped, and hears nothing until it goes on.
        if [Signal::SIGTERM, Signal::SIGCONT].iter().all(|it| killpg(group, *it).is_ok()) {
            crate::orphans::poll(Duration::from_secs(1), || !matches!(git.try_wait(), Ok(None)));
        }
    }
    git.kill().ok();
}

pub(crate) fn last_said(messages: &mut File) -> io::Result<Vec<u8>> {
    let length = messages.metadata()?.len();
    messages.seek(io::SeekFrom::Start(length.saturating_sub(MAX_MESSAGE_BYTES)))?;
    let mut said = Vec::new();
    messages.take(MAX_MESSAGE_BYTES).read_to_end(&mut said)?;
    Ok(said)
}

/// The outcome and output of a git command.
pub(crate) struct Finished {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: Vec<u8>,
}

impl Finished {
    pub(crate) fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    pub(crate) fn text(&self) -> String {
        self.stdout.to_str_lossy().trim_end().to_owned()
    }

    /// The fields of `-z` output.
    pub(crate) fn fields(&self) -> impl Iterator<Item = &[u8]> {
        self.stdout.split_str("\0").filter(|field| !field.is_empty())
    }

    pub(crate) fn said(&self) -> String {
        self.stderr.to_str_lossy().trim().to_owned()
    }

    /// git's own reason as a clause, without its prefixes and advice.
    pub(crate) fn cause(&self) -> String {
        let said = self.said();
        let mut reasons =
            said.lines().filter_map(|l| l.strip_prefix("fatal: ").or(l.strip_prefix("error: ")));
        let reason = reasons.next().or(said.lines().last()).unwrap_or("git gave no reason");
        reason.trim_end_matches(['.', ':', ' ']).to_owned()
    }

    pub(crate) fn error(&self, action: &str) -> Error {
        let said = self.said();
        tracing::warn!("could not {action}: {said}");
        let make_room = "Free some disk space, then try again.";
        let advice = [
            // First, since it is often a lock file that could not be written.
            ("No space left", make_room),
            ("Out of diskspace", make_room),
            (".lock'", "Another git is at work there. If none is, delete that lock file."),
            ("Permission denied", "Check who owns the folder, then try again."),
            ("bad config", "Fix that line, then try again."),
            ("filter", "Check that the filter's program, such as git-lfs, is installed."),
            ("sign", "Check that `git commit -S` works in a terminal, then try again."),
        ];
        let hint = advice.iter().find(|(sign, _)| said.contains(sign)).map_or(
            "Check that `git status` works in that folder. All that git said is in the log.",
            |(_, hint)| hint,
        );
        Error::new(ErrorCode::Git, format!("Could not {action}: {}.", self.cause())).hint(hint)
    }
}
