//! The two locks under which a branch moves together with its files.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout};
use std::time::{Duration, SystemTime};

use model::{BranchMove, Error, ErrorCode, Result};

use crate::base::reference;
use crate::orphans::poll;
use crate::runner::{Call, Finished, last_said};
use crate::snapshot::copy_index;
use crate::{Checkout, Repository, disk};

/// What our `index.lock` holds, so that one left by a crash is known to be ours.
const SIGNATURE: &[u8] = b"Signalbox is moving this branch.\n";
/// How long to wait for the person's own git, or their editor's.
const TIMEOUT: Duration = Duration::from_secs(5);

/// A held `index.lock`, which keeps every other git from the index. Ours works on a copy, which
/// then takes its place.
pub(crate) struct IndexLock<'a> {
    checkout: &'a Checkout,
}

impl<'a> IndexLock<'a> {
    pub(crate) fn take(checkout: &'a Checkout) -> Result<Self> {
        let failed = |why| Error::io(format!("lock the index of {}", checkout.root.display()), why);
        let mut signed = tempfile::NamedTempFile::new_in(&checkout.git_dir).map_err(failed)?;
        signed.write_all(SIGNATURE).and_then(|()| signed.as_file().sync_data()).map_err(failed)?;
        let (mut signed, mut failure) = (Some(signed), None);
        let taken = poll(TIMEOUT, || {
            match signed.take().map(|it| it.persist_noclobber(lock_file(checkout))) {
                Some(Err(why)) if why.error.kind() == io::ErrorKind::AlreadyExists => {
                    signed = Some(why.file);
                }
                Some(Err(why)) => failure = Some(why.error),
                _ => {}
            }
            signed.is_none()
        });
        match failure {
            Some(why) => return Err(failed(why)),
            None if !taken => return Err(busy(checkout)),
            None => {}
        }
        let lock = Self { checkout };
        copy_index(&checkout.git_dir.join("index"), &copy_file(checkout)).map_err(failed)?;
        Ok(lock)
    }

    /// Runs git on the copy.
    pub(crate) fn call(&self, args: &[&str]) -> Call {
        self.checkout.call(args).index(&copy_file(self.checkout)).tracked()
    }

    pub(crate) fn publish(self) -> Result<()> {
        let (copy, index) = (copy_file(self.checkout), self.checkout.git_dir.join("index"));
        disk::sync([copy.clone()]);
        fs::rename(copy, &index).map_err(|why| Error::io("write git's index", why))?;
        disk::sync([index]);
        Ok(())
    }

    /// Removes a lock that a dead host left. True if there was one.
    pub(crate) fn clear(checkout: &Checkout) -> bool {
        let is_ours = fs::read(lock_file(checkout)).is_ok_and(|it| it == SIGNATURE);
        if is_ours {
            drop(IndexLock { checkout });
        }
        is_ours
    }
}

impl Drop for IndexLock<'_> {
    fn drop(&mut self) {
        let copy = copy_file(self.checkout);
        for file in [copy.with_added_extension("lock"), copy, lock_file(self.checkout)] {
            fs::remove_file(file).ok();
        }
    }
}

fn lock_file(checkout: &Checkout) -> PathBuf {
    checkout.git_dir.join("index.lock")
}

fn copy_file(checkout: &Checkout) -> PathBuf {
    checkout.git_dir.join("index.signalbox")
}

fn busy(checkout: &Checkout) -> Error {
    let message = format!("Another git is at work in {}.", checkout.root.display());
    Error::new(ErrorCode::Busy, message).hint(format!(
        "Nothing was changed. Try again when it has finished. If none is running, delete {}.",
        lock_file(checkout).display()
    ))
}

/// A compare-and-swap that git has prepared. It holds the branch, and a HEAD that points at it, so
/// nobody can commit or switch. Dropping it gives the move up.
pub(crate) struct RefTransaction {
    git: Child,
    answers: BufReader<ChildStdout>,
    messages: fs::File,
}

impl RefTransaction {
    /// Prepares the transaction. `call` makes git's command from its arguments. The inner error is
    /// git's refusal.
    pub(crate) fn prepare(
        call: impl FnOnce(&[&str]) -> Call,
        change: &BranchMove,
        reason: &str,
    ) -> Result<Result<Self, Finished>> {
        let name = reference(change.branch.as_deref());
        let update = match &change.from {
            Some(from) => format!("update {name} {} {from}", change.to),
            None => format!("create {name} {}", change.to),
        };
        let millis = TIMEOUT.as_millis().to_string();
        let call = call(&["update-ref", "--no-deref", "-m", reason, "--stdin"])
            .config("core.filesRefLockTimeout", &millis)
            .config("reftable.lockTimeout", &millis);
        let start = || -> io::Result<_> {
            let (mut git, messages) = call.durable().spawn()?;
            let answers = BufReader::new(git.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
            let mut transaction = Self { git, answers, messages };
            let asked = transaction.ask(&format!("start\n{update}\nprepare\n"), "prepare: ok")?;
            Ok(asked.map(|()| transaction))
        };
        start().map_err(|why| Error::io("run git", why))
    }

    pub(crate) fn commit(mut self) -> Result<()> {
        let asked = self.ask("commit\n", "commit: ok").map_err(|why| Error::io("run git", why))?;
        asked.map_err(|refusal| refusal.error("move the branch"))
    }

    fn ask(&mut self, commands: &str, wanted: &str) -> io::Result<Result<(), Finished>> {
        // If git has gone, its messages say why.
        self.git.stdin.as_mut().map(|input| input.write_all(commands.as_bytes()));
        if (&mut self.answers).lines().map_while(Result::ok).any(|line| line == wanted) {
            return Ok(Ok(()));
        }
        let code = self.git.wait()?.code();
        Ok(Err(Finished { code, stdout: Vec::new(), stderr: last_said(&mut self.messages)? }))
    }
}

impl Drop for RefTransaction {
    fn drop(&mut self) {
        // This closes its input, at which git lets go of its locks.
        self.git.wait().ok();
    }
}

impl Repository {
    /// Removes the locks of a transaction that began after `since` and whose git was killed. A
    /// living git holds these for a moment only.
    pub(crate) fn clear_ref_locks(
        &self,
        checkout: &Checkout,
        change: &BranchMove,
        since: SystemTime,
    ) {
        let branch = change.branch.as_ref().map(|it| format!("refs/heads/{it}.lock"));
        let shared = branch.iter().map(String::as_str).chain(["reftable/tables.list.lock"]);
        let own = ["HEAD.lock", "reftable/tables.list.lock"].map(|it| checkout.git_dir.join(it));
        let made = |lock: &PathBuf| lock.metadata().and_then(|it| it.modified()).ok();
        for lock in shared.map(|name| self.common_dir.join(name)).chain(own) {
            let at = made(&lock).filter(|at| *at + Duration::from_secs(2) >= since);
            if at.is_some() && !poll(Duration::from_millis(500), || made(&lock) != at) {
                fs::remove_file(lock).ok();
            }
        }
    }
}
