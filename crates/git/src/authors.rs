//! Who changed what in a working tree.
//!
//! A file tool names its files. What changes while a command runs is that command's, and so its
//! turn's; what changes while only a job runs is that job's. Everything else is the person's.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use model::{Authored, ChatId, EntryId, Error, RelPath, Result, Snapshot, StepKind};
use serde::{Deserialize, Serialize};

use crate::capture::{Capture, Writing};
use crate::delta::Delta;
use crate::ignored::Layer;
use crate::ledger::{Changes, Ledger, TurnLedger};
use crate::stamp::Stamp;
use crate::store::unwritable;
use crate::{Checkout, SnapshotStore, disk};

/// How often a running command's record is touched. The last touch dates a crash.
const HEARTBEAT: Duration = Duration::from_millis(250);

/// A command that outlived its tool call.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct RunningJob {
    pub chat: ChatId,
    pub id: u32,
    pub command: String,
}

#[derive(Default)]
pub(crate) struct Tracker {
    /// The current record, or None while no turn is open and no job runs.
    record: Option<Record>,
    is_loaded: bool,
    /// The handle of the heartbeat. Dropping it ends the heartbeat.
    heartbeat: Option<mpsc::Sender<()>>,
}

/// The saved state of author tracking: all that is needed to go on after a crash.
#[derive(Serialize, Deserialize)]
struct Record {
    /// The latest capture. Every change up to it has its author.
    last: Capture,
    /// The open turns, by chat. A subagent's turn runs inside its parent's, and its changes count
    /// for both.
    turns: BTreeMap<ChatId, TurnLedger>,
    commands: u32,
    /// Whether a command has ended and the capture of its changes failed.
    is_behind: bool,
    writing: Option<Writing>,
    /// The jobs, each with whether its turn is still open.
    jobs: Vec<(RunningJob, bool)>,
    by_jobs: Option<(StepKind, Ledger)>,
}

impl Record {
    fn new(last: Capture) -> Self {
        let (turns, commands, is_behind, writing, jobs, by_jobs) = Default::default();
        Self { last, turns, commands, is_behind, writing, jobs, by_jobs }
    }

    fn is_turns_command_running(&self) -> bool {
        self.commands > 0 || self.is_behind || self.jobs.iter().any(|(_, in_turn)| *in_turn)
    }

    fn is_anything_running(&self) -> bool {
        self.is_turns_command_running() || !self.jobs.is_empty()
    }

    /// Gives changes that no file tool made to whatever was running.
    fn attribute(&mut self, store: &SnapshotStore, changes: &Changes) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        if self.is_turns_command_running() {
            return self.turns.values_mut().try_for_each(|turn| turn.add(store, changes, true));
        }
        let Some((RunningJob { chat, command, .. }, _)) = self.jobs.last().cloned() else {
            return Ok(());
        };
        let fresh = || (StepKind::Job { chat, command }, Ledger::new(&self.last.snapshot.id));
        self.by_jobs.get_or_insert_with(fresh).1.add(store, changes, true)
    }

    fn catch_up(&mut self, store: &SnapshotStore, checkout: &Checkout) -> Result<()> {
        let now = store.capture(checkout)?;
        if self.is_anything_running() {
            self.attribute(store, &store.changes_between(checkout, &self.last, &now)?)?;
        }
        (self.last, self.is_behind) = (now, false);
        Ok(())
    }

    /// From here on, the jobs that the turns began are their own authors.
    fn end_turns(&mut self) {
        (self.commands, self.is_behind) = (0, false);
        self.jobs.iter_mut().for_each(|(_, in_turn)| *in_turn = false);
    }

    fn set_jobs(&mut self, running: &[RunningJob]) {
        let in_turn = |job: &RunningJob| {
            let known = self.jobs.iter().find(|(known, _)| known == job);
            !self.turns.is_empty() && known.is_none_or(|(_, in_turn)| *in_turn)
        };
        self.jobs = running.iter().map(|job| (job.clone(), in_turn(job))).collect();
    }

    /// Ends what a dead host was running. What changed after `died` is the person's.
    fn end_at(
        &mut self,
        store: &SnapshotStore,
        checkout: &Checkout,
        died: SystemTime,
    ) -> Result<()> {
        let is_earlier = |delta: &Delta| {
            Stamp::at(&delta.path.under(&checkout.root)).is_none_or(|it| it.changed_at() <= died)
        };
        let earlier = |mut changes: Changes| {
            changes.files.retain(is_earlier);
            changes.ignored.retain(is_earlier);
            changes
        };
        if let Some(writing) = self.writing.take() {
            let changes = earlier(store.changes_at(checkout, &self.last, &writing)?);
            self.turns.values_mut().try_for_each(|turn| turn.add(store, &changes, false))?;
            store.with_changes(&mut self.last, &changes.files, &changes.ignored)?;
        }
        let now = store.capture(checkout)?;
        self.attribute(store, &earlier(store.changes_between(checkout, &self.last, &now)?))?;
        (self.last, self.commands, self.is_behind, self.jobs) = (now, 0, false, Vec::new());
        Ok(())
    }
}

/// The record of one working tree's authors, at a moment when these jobs are running there.
pub struct Authors<'a> {
    pub store: &'a SnapshotStore,
    pub checkout: &'a Checkout,
    /// Lists the running jobs. Asked only once the record is held, so that no answer is older than
    /// the last.
    pub jobs: &'a dyn Fn() -> Vec<RunningJob>,
    /// Stores what jobs have changed as a step.
    pub add_step: &'a dyn Fn(StepKind, Authored) -> Result<()>,
}

impl Authors<'_> {
    /// Opens a turn, and returns the snapshot that it begins with. Unless it `is_nested`, no other
    /// turn is open.
    pub fn begin_turn(&self, chat: &ChatId, is_nested: bool) -> Result<Snapshot> {
        self.store.tracking(self.checkout, |record| {
            let record = match record {
                Some(record) => {
                    if !is_nested {
                        record.turns.clear();
                        record.end_turns();
                    }
                    self.flush(record).map(|()| record)?
                }
                None => record.insert(Record::new(self.store.capture(self.checkout)?)),
            };
            record.set_jobs(&(self.jobs)());
            record.turns.insert(chat.clone(), TurnLedger::new(&record.last.snapshot.id));
            Ok(record.last.snapshot.clone())
        })
    }

    /// Notes that a message has steered the turn, so that what follows can be undone by itself.
    pub fn steer_turn(&self, chat: &ChatId, message: EntryId) -> Result<()> {
        self.with_record(|record| {
            record.catch_up(self.store, self.checkout)?;
            let Some(turn) = record.turns.get_mut(chat) else { return Ok(()) };
            turn.cut(self.store, self.checkout, &record.last.snapshot.id, message)
        })
    }

    /// What the turn has changed; None if it has no record. It stays open until `forget_turn`.
    pub fn end_turn(&self, chat: &ChatId) -> Result<Option<Authored>> {
        self.store.tracking(self.checkout, |record| {
            let Some(record) = record.as_mut().filter(|it| it.turns.contains_key(chat)) else {
                return Ok(None);
            };
            if record.turns.len() == 1 {
                // A tool call that was cut short never said that its command had ended.
                record.is_behind |= std::mem::take(&mut record.commands) > 0;
            }
            self.flush(record)?;
            if record.turns.len() == 1 {
                record.end_turns();
            }
            let now = &record.last.snapshot.id;
            record
                .turns
                .get(chat)
                .map(|turn| turn.close(self.store, self.checkout, now))
                .transpose()
        })
    }

    /// Estimates the changes of a turn that a host died in, and whose record is lost or was never
    /// kept.
    pub fn guess_turn(&self, began: Snapshot, died: SystemTime) -> Result<Authored> {
        let (store, checkout) = (self.store, self.checkout);
        let layer = store.capture(checkout).map(|now| now.layer).unwrap_or_else(|_| Layer::empty());
        let mut record = Record::new(Capture { snapshot: began, layer });
        let chat = ChatId(String::new());
        record.turns.insert(chat.clone(), TurnLedger::new(&record.last.snapshot.id));
        record.commands = 1;
        record.end_at(store, checkout, died)?;
        record.turns[&chat].close(store, checkout, &record.last.snapshot.id)
    }

    /// Drops a turn's record. Call it once the turn's receipt is stored.
    pub fn forget_turn(&self, chat: &ChatId) -> Result<()> {
        self.with_record(|record| {
            record.turns.remove(chat);
            if record.turns.is_empty() {
                record.end_turns();
            }
            Ok(())
        })
    }

    pub fn begin_command(&self) -> Result<()> {
        self.with_record(|record| {
            let caught_up = record.catch_up(self.store, self.checkout);
            record.commands += 1;
            caught_up
        })
    }

    pub fn end_command(&self) -> Result<()> {
        self.with_record(|record| {
            (record.commands, record.is_behind) = (record.commands.saturating_sub(1), true);
            // First, since a job that ends during the look may write until then.
            let jobs = (self.jobs)();
            let caught_up = record.catch_up(self.store, self.checkout);
            record.set_jobs(&jobs);
            caught_up
        })
    }

    /// Runs `write`, which changes these files and no others, as the work of the open turns.
    pub fn write(&self, paths: &[RelPath], write: &mut dyn FnMut()) -> Result<()> {
        let (store, checkout) = (self.store, self.checkout);
        let before = self.with_record(|record| {
            let writing = store.sort_for_writing(checkout, &record.last, paths)?;
            let mut since = store.changes_at(checkout, &record.last, &writing)?;
            let (files, ignored) = (since.files.clone(), since.ignored.clone());
            // What is found in a big folder was there all along.
            since.ignored.retain(|delta| record.last.layer.unkept_at(&delta.path).is_none());
            record.attribute(store, &since)?;
            record.writing = Some(writing);
            store.with_changes(&mut record.last, &files, &ignored)
        });
        let mut pending = Some(write);
        let after = self.with_record(|record| {
            pending.take().into_iter().for_each(|write| write());
            let Some(writing) = record.writing.take().filter(|_| before.is_ok()) else {
                record.is_behind = true;
                return Ok(());
            };
            let changes = store
                .changes_at(checkout, &record.last, &writing)
                .inspect_err(|_| record.is_behind = true)?;
            record.turns.values_mut().try_for_each(|turn| turn.add(store, &changes, false))?;
            store.with_changes(&mut record.last, &changes.files, &changes.ignored)
        });
        pending.into_iter().for_each(|write| write());
        before.and(after)
    }

    /// Makes a step of what jobs have written so far. For when one ends, or the history is read.
    pub fn note_jobs(&self) -> Result<()> {
        self.with_record(|record| match record.jobs.is_empty() && record.by_jobs.is_none() {
            true => Ok(()),
            false => self.flush(record),
        })
    }

    fn flush(&self, record: &mut Record) -> Result<()> {
        let jobs = (self.jobs)();
        record.catch_up(self.store, self.checkout)?;
        record.set_jobs(&jobs);
        if let Some((kind, ledger)) = &record.by_jobs {
            let change = ledger.close(self.store, self.checkout, &record.last.snapshot.id)?;
            if change.count > 0 {
                (self.add_step)(kind.clone(), change)?;
            }
        }
        record.by_jobs = None;
        Ok(())
    }

    fn with_record(&self, work: impl FnOnce(&mut Record) -> Result<()>) -> Result<()> {
        self.store.tracking(self.checkout, |record| record.as_mut().map_or(Ok(()), work))
    }
}

impl SnapshotStore {
    /// Runs `write`, which makes these changes on Signalbox's own account, so that no turn or job
    /// is taken to have made them.
    pub(crate) fn unauthored(
        &self,
        checkout: &Checkout,
        files: &[Delta],
        ignored: &[Delta],
        write: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        self.tracking(checkout, |record| {
            let Some(record) = record else { return write() };
            record.catch_up(self, checkout)?;
            write()?;
            self.with_changes(&mut record.last, files, ignored)
        })
    }

    pub(crate) fn forget_authors(&self, checkout: &Checkout) -> Result<()> {
        self.trackers.lock().remove(&checkout.git_dir);
        fs::remove_file(self.record_file(checkout)?).ok();
        Ok(())
    }

    fn record_file(&self, checkout: &Checkout) -> Result<PathBuf> {
        Ok(self.folder.join("authors").join(Self::key_for(&checkout.git_dir)?))
    }

    /// Lends a working tree's record, and saves it afterwards.
    fn tracking<T>(
        &self,
        checkout: &Checkout,
        work: impl FnOnce(&mut Option<Record>) -> Result<T>,
    ) -> Result<T> {
        let tracker = self.trackers.lock().entry(checkout.git_dir.clone()).or_default().clone();
        let (mut tracker, file) = (tracker.lock(), self.record_file(checkout)?);
        self.prune_if_due();
        let _growing = self.growing.read_recursive();
        if !std::mem::replace(&mut tracker.is_loaded, true) {
            tracker.record = self.left_by_crash(checkout, &file);
        }
        let done = work(&mut tracker.record);
        tracker
            .record
            .take_if(|it| it.turns.is_empty() && it.jobs.is_empty() && it.by_jobs.is_none());
        let saved = match &tracker.record {
            Some(record) => {
                let bytes = serde_json::to_vec(record).map_err(Error::internal)?;
                disk::replace(&file, &bytes).map_err(unwritable)
            }
            None => fs::remove_file(&file).or(Ok(())),
        };
        let beats = tracker.record.as_ref().is_some_and(Record::is_anything_running);
        tracker.heartbeat =
            beats.then(|| tracker.heartbeat.take().unwrap_or_else(|| heartbeat(file)));
        done.and_then(|done| saved.map(|()| done))
    }

    fn left_by_crash(&self, checkout: &Checkout, file: &PathBuf) -> Option<Record> {
        let last_beat = file.metadata().and_then(|it| it.modified()).ok()?;
        let mut record: Record = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        let ended = record.end_at(self, checkout, last_beat + 2 * HEARTBEAT);
        ended
            .inspect_err(|why| {
                tracing::warn!("could not tell who changed what before a crash: {why}")
            })
            .ok()?;
        Some(record)
    }
}

fn heartbeat(file: PathBuf) -> mpsc::Sender<()> {
    let (alive, stopped) = mpsc::channel();
    std::thread::spawn(move || {
        while stopped.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
            let opened = File::options().write(true).open(&file);
            opened.and_then(|file| file.set_modified(SystemTime::now())).ok();
        }
    });
    alive
}
