//! Differences path by path, as git's raw format gives them.

use bstr::ByteSlice;
use git2::Oid;
use model::{Error, RelPath, Result, SnapshotId};

use crate::Store;
use crate::objects::{self, unreadable};
use crate::runner::Finished;

pub(crate) const GITLINK: u32 = 0o160000;

#[derive(Clone, Copy)]
pub(crate) struct Version {
    pub(crate) mode: u32,
    pub(crate) object: Oid,
}

/// A side is None where it has no file.
pub(crate) struct Delta {
    pub(crate) path: RelPath,
    pub(crate) old: Option<Version>,
    pub(crate) new: Option<Version>,
}

impl Store {
    pub(crate) fn deltas(&self, from: &SnapshotId, to: &SnapshotId) -> Result<Vec<Delta>> {
        let all = self.objects()?;
        for side in [from, to] {
            all.find_tree(objects::oid(side)?).map_err(unreadable)?;
        }
        let diff = ["diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none"];
        let call = self.repository.folder.call(&diff).args([from.as_str(), to.as_str()]);
        parse(&self.reading(call).run("compare two snapshots")?)
    }
}

pub(crate) fn parse(raw: &Finished) -> Result<Vec<Delta>> {
    let delta = |pair: &[&[u8]]| {
        let record = pair.first()?.strip_prefix(b":")?.to_str().ok()?;
        let words: Vec<&str> = record.split(' ').collect();
        let version = |side: usize| {
            let mode = u32::from_str_radix(words.get(side)?, 8).ok()?;
            let object = Oid::from_str(words.get(side + 2)?).ok()?;
            Some((mode != 0).then_some(Version { mode, object }))
        };
        Some(Delta {
            path: RelPath::from_bytes(pair.get(1)?).ok()?,
            old: version(0)?,
            new: version(1)?,
        })
    };
    let deltas: Option<_> = raw.fields().collect::<Vec<_>>().chunks(2).map(delta).collect();
    deltas.ok_or_else(|| Error::internal("git's list of changes has an unknown form"))
}

/// What `git update-index -z --index-info` reads, to give an index one side of each delta.
pub(crate) fn index_info<'a>(
    deltas: impl IntoIterator<Item = &'a Delta>,
    side: fn(&Delta) -> Option<Version>,
) -> Vec<u8> {
    let mut info = Vec::new();
    for delta in deltas {
        let entry = side(delta).map_or(format!("0 {:040}\t", 0), |Version { mode, object }| {
            format!("{mode:o} {object}\t")
        });
        info.extend([entry.as_bytes(), delta.path.as_bytes(), b"\0"].concat());
    }
    info
}

/// For a `-z --stdin` list.
pub(crate) fn path_list<'a>(paths: impl IntoIterator<Item = &'a RelPath>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| path.as_bytes().iter().chain(b"\0")).copied().collect()
}
