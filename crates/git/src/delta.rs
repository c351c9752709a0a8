//! Differences path by path, as git's raw format gives them.

use bstr::ByteSlice;
use git2::Oid;
use model::{Error, RelPath, Result};

use crate::runner::Finished;

pub(crate) const GITLINK: u32 = 0o160000;
pub(crate) const SYMLINK: u32 = 0o120000;

/// One version of a file: its mode and its object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Version {
    pub(crate) mode: u32,
    pub(crate) object: Oid,
}

/// One path's old and new versions. A side is None where it has no file.
#[derive(Clone)]
pub(crate) struct Delta {
    pub(crate) path: RelPath,
    pub(crate) old: Option<Version>,
    pub(crate) new: Option<Version>,
}

impl Delta {
    pub(crate) fn reversed(self) -> Self {
        Self { old: self.new, new: self.old, ..self }
    }

    pub(crate) fn is_submodule(&self) -> bool {
        [self.old, self.new].iter().flatten().any(|side| side.mode == GITLINK)
    }
}

pub(crate) fn paths(deltas: impl IntoIterator<Item = Delta>) -> Vec<RelPath> {
    deltas.into_iter().map(|delta| delta.path).collect()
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

/// The paths as input for `-z --stdin`.
pub(crate) fn path_list<'a>(paths: impl IntoIterator<Item = &'a RelPath>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| path.as_bytes().iter().chain(b"\0")).copied().collect()
}

/// A field of `git ls-files -z --stage`: the path, its version and its stage.
pub(crate) fn index_entry(field: &[u8]) -> Option<(RelPath, Version, usize)> {
    let (facts, path) = field.split_once_str("\t")?;
    let mut words = facts.to_str().ok()?.split(' ');
    let mode = u32::from_str_radix(words.next()?, 8).ok()?;
    let version = Version { mode, object: Oid::from_str(words.next()?).ok()? };
    Some((RelPath::from_bytes(path).ok()?, version, words.next()?.parse().ok()?))
}
