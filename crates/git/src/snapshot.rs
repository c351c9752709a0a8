//! Taking a snapshot: what `git add -A` would stage, on a copy of the index.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bstr::ByteSlice;
use model::{CommitId, RelPath, Result, SkipReason, Skipped, Snapshot, SnapshotId};

use crate::delta::path_list;
use crate::status::{State, Status};
use crate::store::unwritable;
use crate::{Checkout, Store, context, submodules};

/// An untracked file past this size is left out.
const NEW_FILE_LIMIT: u64 = 2 << 20;

/// A snapshot, and where its working tree stands.
#[derive(Clone)]
pub struct Survey {
    pub snapshot: Snapshot,
    /// The files where the working tree parted from its base.
    pub base: SnapshotId,
    /// None on a detached HEAD.
    pub branch: Option<String>,
    pub(crate) head: Option<CommitId>,
    pub(crate) fork: Option<CommitId>,
    pub(crate) unmerged: Vec<RelPath>,
}

/// What the last look at a working tree found.
#[derive(Default)]
pub(crate) struct Memory {
    /// The real index, when it was copied.
    copied: Option<Stamp>,
    /// The same plan over the same index gives the same snapshot.
    last: Option<(Plan, Snapshot)>,
}

/// How the files on disk differ from the index.
#[derive(Default, PartialEq)]
struct Plan {
    write: Vec<(RelPath, Stamp)>,
    remove: Vec<RelPath>,
    skipped: Vec<Skipped>,
    /// A submodule's new commit shows in no stamp.
    moves_submodule: bool,
}

impl Store {
    /// Snapshots `checkout`. Its index, HEAD and stash are left alone.
    pub fn survey(&self, checkout: &Checkout, base: Option<&str>) -> Result<Survey> {
        self.prune_if_due();
        let _growing = self.growing.read();
        let memory = self.memories.lock().entry(checkout.git_dir.clone()).or_default().clone();
        let mut memory = memory.lock();
        // A file that is being written or deleted under git can fail one attempt.
        let survey = self.look(checkout, base, &mut memory).or_else(|_| {
            *memory = Memory::default();
            self.look(checkout, base, &mut memory)
        })?;
        self.extend_trail(&checkout.root, &survey)?;
        Ok(survey)
    }

    fn look(&self, checkout: &Checkout, base: Option<&str>, memory: &mut Memory) -> Result<Survey> {
        let began = SystemTime::now();
        let (real, index) = (checkout.git_dir.join("index"), self.index_for(&checkout.git_dir)?);
        let stamp = real.metadata().ok().map(|metadata| Stamp::of(&metadata));
        if stamp.is_none() || stamp != memory.copied || !index.exists() {
            copy_index(&real, &index).map_err(unwritable)?;
            *memory = Memory { copied: stamp, last: None };
        }
        let status = read_status(checkout, &index)?;
        let head = status.head.as_ref();
        let fork = head.map(|head| self.repository.fork_point(checkout, head, base)).transpose()?;
        let base = self.tree_of(fork.as_ref())?;

        let plan = Plan::new(&checkout.root, &status);
        let snapshot = match memory.last.take() {
            Some((last, snapshot)) if last == plan && self.renew(&snapshot.id) => snapshot,
            _ => {
                let snapshot = self.carry_out(&plan, checkout, &index)?;
                self.keep(&snapshot.id, &base)?;
                snapshot
            }
        };
        if !plan.moves_submodule && plan.write.iter().all(|(_, stamp)| stamp.settled(began)) {
            memory.last = Some((plan, snapshot.clone()));
        }
        let unmerged = status.entries.into_iter().filter(|entry| entry.state == State::Unmerged);
        let unmerged = unmerged.map(|entry| entry.path).collect();
        Ok(Survey { snapshot, base, branch: status.branch, head: status.head, fork, unmerged })
    }

    /// Marks a snapshot as used now. False if it is no longer kept.
    pub fn renew(&self, snapshot: &SnapshotId) -> bool {
        let ticket = File::options().write(true).open(self.ticket(snapshot));
        ticket.and_then(|ticket| ticket.set_modified(SystemTime::now())).is_ok()
    }

    /// Works on a second copy, so that a file which is ignored later does not linger in the first.
    fn carry_out(&self, plan: &Plan, checkout: &Checkout, index: &Path) -> Result<Snapshot> {
        let scratch = index.with_extension("next");
        copy_index(index, &scratch).map_err(unwritable)?;
        let git = |args: &[&str], paths: Vec<&RelPath>| {
            let call = self.writing(checkout.call(args)).index(&scratch).input(path_list(paths));
            // Every object stays loose, which is all that pruning knows.
            let call = call.config("core.bigFileThreshold", "2047m");
            call.config("core.safecrlf", "false").run("take a snapshot")
        };
        let mut skipped = plan.skipped.clone();
        if !plan.remove.is_empty() {
            git(
                &["update-index", "--force-remove", "-z", "--stdin"],
                plan.remove.iter().collect(),
            )?;
        }
        if !plan.write.is_empty() {
            let paths = plan.write.iter().map(|(path, _)| path).collect();
            let added =
                git(&["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], paths)?;
            // Names that git will not hold, such as `.GIT`.
            let refused = added.stderr.lines().filter_map(|line| {
                let path = RelPath::from_bytes(line.strip_prefix(b"Ignoring path ")?).ok()?;
                Some(Skipped { path, reason: SkipReason::Unreadable })
            });
            skipped.extend(refused);
        }
        let id = SnapshotId(git(&["write-tree", "--missing-ok"], Vec::new())?.text());
        fs::remove_file(&scratch).ok();
        skipped.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Snapshot { id, skipped })
    }
}

fn read_status(checkout: &Checkout, index: &Path) -> Result<Status> {
    let call = || checkout.status_call().index(index);
    // Refreshing the private index spares the next look from reading unchanged files. It would
    // refresh the submodules' own indexes too, so those get a second look that writes nothing.
    let status =
        Status::read(call().env("GIT_OPTIONAL_LOCKS", "1").arg("--ignore-submodules=dirty"))?;
    if submodules::any(checkout) {
        return Status::read(call().arg("--ignore-submodules=none"));
    }
    Ok(status)
}

/// Keeps the index's time, by which git knows the entries whose own times cannot be trusted.
pub(crate) fn copy_index(from: &Path, to: &Path) -> io::Result<()> {
    // Only we write here, so a lock is one that a crash left.
    fs::remove_file(to.with_added_extension("lock")).ok();
    match File::open(from) {
        Ok(mut from) => {
            let mut to = File::create(to)?;
            io::copy(&mut from, &mut to)?;
            to.set_modified(from.metadata()?.modified()?)
        }
        Err(why) if why.kind() == io::ErrorKind::NotFound && to.exists() => fs::remove_file(to),
        Err(why) if why.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(why) => Err(why),
    }
}

impl Plan {
    fn new(root: &Path, status: &Status) -> Self {
        let mut plan = Self::default();
        for path in &status.unreadable {
            plan.skip(path, SkipReason::Unreadable);
        }
        for entry in &status.entries {
            let path = &entry.path;
            match entry.state {
                State::Staged => {}
                State::Deleted => plan.remove.push(path.clone()),
                State::NewFolder => plan.skip(path, SkipReason::NestedRepository),
                State::Submodule { moved, dirty } => {
                    if moved {
                        plan.moves_submodule = true;
                        plan.write.push((path.clone(), Stamp::default()));
                    }
                    if dirty {
                        plan.skip(path, SkipReason::NestedRepository);
                    }
                }
                State::Modified | State::Unmerged | State::New => {
                    plan.file(root, path, entry.state)
                }
            }
        }
        // git does not list them where they are ignored.
        for path in context::files(root) {
            if !status.entries.iter().any(|entry| entry.path == path) {
                plan.file(root, &path, State::New);
            }
        }
        plan
    }

    fn file(&mut self, root: &Path, path: &RelPath, state: State) {
        let file = path.under(root);
        match file.symlink_metadata() {
            Err(why) if why.kind() == io::ErrorKind::PermissionDenied => {
                self.skip(path, SkipReason::Unreadable);
            }
            Err(_) => self.remove.push(path.clone()),
            Ok(found) if found.is_dir() && state != State::Unmerged => {
                self.remove.push(path.clone());
                self.skip(path, SkipReason::NestedRepository);
            }
            Ok(found) if state == State::New && found.len() > NEW_FILE_LIMIT => {
                self.skip(path, SkipReason::TooLarge);
            }
            Ok(found) if found.is_file() && File::open(&file).is_err() => {
                self.skip(path, SkipReason::Unreadable);
            }
            Ok(found) if found.is_file() || found.is_symlink() || found.is_dir() => {
                self.moves_submodule |= found.is_dir();
                self.write.push((path.clone(), Stamp::of(&found)));
            }
            Ok(_) => self.skip(path, SkipReason::Unreadable),
        }
    }

    fn skip(&mut self, path: &RelPath, reason: SkipReason) {
        self.skipped.push(Skipped { path: path.clone(), reason });
    }
}

/// Changes whenever a file does.
#[derive(Default, PartialEq)]
struct Stamp {
    size: u64,
    inode: u64,
    /// Since the epoch. On Unix it is the change time, which no program can set back.
    changed: Duration,
}

impl Stamp {
    #[cfg(unix)]
    fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let changed = Duration::new(metadata.ctime().unsigned_abs(), metadata.ctime_nsec() as u32);
        Self { size: metadata.len(), inode: metadata.ino(), changed }
    }

    #[cfg(not(unix))]
    fn of(metadata: &Metadata) -> Self {
        let changed = metadata.modified().ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok());
        Self { size: metadata.len(), inode: 0, changed: changed.unwrap_or_default() }
    }

    /// False while a second write could fall in the same tick of the file system's clock.
    fn settled(&self, now: SystemTime) -> bool {
        let tick = Duration::from_millis(if self.changed.subsec_nanos() == 0 { 2000 } else { 30 });
        UNIX_EPOCH + self.changed + tick < now
    }
}
