//! Sums up one author's changes, while others change the same working tree in between.

use std::collections::BTreeSet;

use model::{Authored, EntryId, RelPath, Result, SnapshotId, TurnPart};
use serde::{Deserialize, Serialize};

use crate::delta::{self, Delta};
use crate::objects::empty_tree;
use crate::{Checkout, SnapshotStore, disk};

/// What happened to a working tree in one stretch of time.
#[derive(Default)]
pub(crate) struct Changes {
    pub(crate) files: Vec<Delta>,
    /// The changes in the layer of ignored and large files.
    pub(crate) ignored: Vec<Delta>,
    /// What changed, and whose earlier state is not known.
    pub(crate) not_kept: Vec<RelPath>,
}

impl Changes {
    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty() && self.ignored.is_empty() && self.not_kept.is_empty()
    }
}

/// One author's changes so far. Each pair is without them, and with them.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Ledger {
    files: [SnapshotId; 2],
    ignored: [SnapshotId; 2],
    by_commands: BTreeSet<RelPath>,
    not_kept: BTreeSet<RelPath>,
}

impl Ledger {
    pub(crate) fn new(now: &SnapshotId) -> Self {
        let (by_commands, not_kept) = Default::default();
        Self {
            files: [now.clone(), now.clone()],
            ignored: [empty_tree(), empty_tree()],
            by_commands,
            not_kept,
        }
    }

    pub(crate) fn add(
        &mut self,
        store: &SnapshotStore,
        changes: &Changes,
        by_command: bool,
    ) -> Result<()> {
        record(store, &mut self.files, &changes.files)?;
        record(store, &mut self.ignored, &changes.ignored)?;
        self.not_kept.extend(changes.not_kept.iter().cloned());
        if by_command {
            self.by_commands
                .extend(changes.files.iter().chain(&changes.ignored).map(|it| it.path.clone()));
        }
        Ok(())
    }

    /// Sums up the author's changes. `now` is the working tree's latest snapshot.
    pub(crate) fn close(
        &self,
        store: &SnapshotStore,
        checkout: &Checkout,
        now: &SnapshotId,
    ) -> Result<Authored> {
        let [before, after] = &self.files;
        // A file that crossed between snapshots and the layer is the layer's, which can write any.
        let mut raw = store.deltas(&self.ignored[0], &self.ignored[1])?;
        let was = store.versions_in(before, raw.iter().map(|it| &it.path))?;
        let is = store.versions_in(after, raw.iter().map(|it| &it.path))?;
        for (delta, (was, is)) in raw.iter_mut().zip(was.into_iter().zip(is)) {
            (delta.old, delta.new) = (delta.old.or(was), delta.new.or(is));
        }
        let in_layer: BTreeSet<_> = raw.iter().map(|it| it.path.clone()).collect();
        let mut tracked = store.deltas(before, after)?;
        let seen = store.versions_in(now, tracked.iter().map(|it| &it.path))?;
        let mut seen = seen.into_iter();
        let mut crossed = Vec::new();
        tracked.retain(|delta| {
            let is_unseen = seen.next().flatten().is_none()
                && delta.new.is_some()
                && disk::is_file(&checkout.root, &delta.path);
            if in_layer.contains(&delta.path) {
                crossed.push(delta.clone());
            } else if is_unseen {
                crossed.push(Delta { new: None, ..delta.clone() });
                raw.push(delta.clone());
            } else {
                return true;
            }
            false
        });
        raw.retain(|delta| delta.old != delta.new);

        let files = [store.graft(before, &crossed)?, store.graft(after, &crossed)?];
        store.keep_change(&files)?;
        let reversed: Vec<_> = raw.iter().cloned().map(Delta::reversed).collect();
        let ignored = [store.graft(&empty_tree(), &reversed)?, store.graft(&empty_tree(), &raw)?];
        let (has_ignored, mut changed) = (!raw.is_empty(), delta::paths([tracked, raw].concat()));
        let count = changed.len() as u32;
        changed.retain(|path| self.by_commands.contains(path));
        changed.sort();
        Ok(Authored {
            files,
            ignored: has_ignored.then_some(ignored),
            count,
            by_commands: changed,
            not_kept: self.not_kept.iter().cloned().collect(),
            parts: Vec::new(),
        })
    }
}

/// A turn's changes: as a whole, and cut at each message that steered it.
#[derive(Serialize, Deserialize)]
pub(crate) struct TurnLedger {
    #[serde(flatten)]
    whole: Ledger,
    #[serde(default)]
    closed: Vec<TurnPart>,
    /// The changes since the latest such message.
    open: Option<(EntryId, Ledger)>,
}

impl TurnLedger {
    pub(crate) fn new(now: &SnapshotId) -> Self {
        Self { whole: Ledger::new(now), closed: Vec::new(), open: None }
    }

    pub(crate) fn add(
        &mut self,
        store: &SnapshotStore,
        changes: &Changes,
        by_command: bool,
    ) -> Result<()> {
        self.whole.add(store, changes, by_command)?;
        self.open.iter_mut().try_for_each(|(_, part)| part.add(store, changes, by_command))
    }

    /// Begins a new part at `message`.
    pub(crate) fn cut(
        &mut self,
        store: &SnapshotStore,
        checkout: &Checkout,
        now: &SnapshotId,
        message: EntryId,
    ) -> Result<()> {
        self.closed.push(self.latest_part(store, checkout, now)?);
        self.open = Some((message, Ledger::new(now)));
        Ok(())
    }

    pub(crate) fn close(
        &self,
        store: &SnapshotStore,
        checkout: &Checkout,
        now: &SnapshotId,
    ) -> Result<Authored> {
        let mut whole = self.whole.close(store, checkout, now)?;
        if self.open.is_some() {
            whole.parts.clone_from(&self.closed);
            whole.parts.push(self.latest_part(store, checkout, now)?);
            whole.parts.retain(|part| part.change.count > 0);
        }
        Ok(whole)
    }

    fn latest_part(
        &self,
        store: &SnapshotStore,
        checkout: &Checkout,
        now: &SnapshotId,
    ) -> Result<TurnPart> {
        let (since, ledger) = match &self.open {
            Some((since, ledger)) => (Some(*since), ledger),
            None => (None, &self.whole),
        };
        Ok(TurnPart { since, change: ledger.close(store, checkout, now)? })
    }
}

fn record(
    store: &SnapshotStore,
    [before, after]: &mut [SnapshotId; 2],
    deltas: &[Delta],
) -> Result<()> {
    let olds: Vec<_> = deltas.iter().cloned().map(Delta::reversed).collect();
    let found = store.graft(after, &olds)?;
    if found != *after {
        // Someone else has changed these files since, and that goes on both sides. Where it is on
        // the author's own lines, an undo goes back to their version and no further.
        *before = store.settled_from(&store.merge(after, before, &found)?, &found)?;
    }
    *after = store.graft(&found, deltas)?;
    Ok(())
}
