use std::collections::HashSet;
use std::fmt;
use std::path::{Component, Path, PathBuf};

use bstr::{ByteSlice, ByteVec};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// In text, a byte that is not UTF-8 is the private-use character `ESCAPE + byte`.
const ESCAPE: u32 = 0xEF00;
const ESCAPES: std::ops::RangeInclusive<char> = '\u{EF80}'..='\u{EFFF}';

/// The folder in which task specs are kept out of git.
pub const CONTEXT_FOLDER: &str = ".signalbox/context";

/// A path below a workspace's root, with `/` between its parts. The empty path is the root.
#[derive(
    Clone,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    ts_rs::TS,
    schemars::JsonSchema,
)]
#[serde(try_from = "String", into = "String")]
#[ts(type = "string")]
pub struct RelPath(Vec<u8>);

impl RelPath {
    /// Makes a path from its bytes. Refuses whatever could name a place outside the root. Drops `.`
    /// parts and spare slashes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let parts: Vec<&[u8]> =
            bytes.split_str("/").filter(|part| !matches!(*part, b"" | b".")).collect();
        if bytes.starts_with(b"/") || !parts.iter().all(|part| is_plain_name(part)) {
            let shown = bytes.as_bstr();
            return Err(Error::invalid(format!("{shown:?} is not a path inside the workspace."))
                .hint("Give it relative to the workspace's root, without \"..\"."));
        }
        Ok(Self(parts.join(&b'/')))
    }

    /// Reads the form that JSON and the database hold.
    pub fn parse(text: &str) -> Result<Self> {
        let mut bytes = Vec::with_capacity(text.len());
        for letter in text.chars() {
            if ESCAPES.contains(&letter) {
                bytes.push((u32::from(letter) - ESCAPE) as u8);
            } else {
                bytes.push_char(letter);
            }
        }
        Self::from_bytes(&bytes)
    }

    /// `path` as seen from `root`, if it lies below it. Symlinks are not followed.
    pub fn below(root: &Path, path: &Path) -> Option<Self> {
        let parts = path.strip_prefix(root).ok()?.components();
        let parts: Vec<_> = parts.map(|part| Vec::from_os_str_lossy(part.as_os_str())).collect();
        Self::from_bytes(&bstr::join("/", parts)).ok()
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Whether a package manager wrote it, to pin versions.
    pub fn is_lock_file(&self) -> bool {
        const ENDINGS: [&str; 7] =
            [".lock", ".lockb", ".lockfile", "-lock.json", "-lock.yaml", ".lock.json", ".lock.hcl"];
        const NAMES: [&str; 4] =
            ["npm-shrinkwrap.json", "go.sum", "go.work.sum", "Package.resolved"];
        let name = self.file_name();
        ENDINGS.iter().any(|ending| name.ends_with(ending.as_bytes()))
            || NAMES.iter().any(|whole| name == whole.as_bytes())
    }

    /// Whether it is a working note, which snapshots hold and landing leaves behind.
    pub fn is_context(&self) -> bool {
        self.0.strip_prefix(CONTEXT_FOLDER.as_bytes()).is_some_and(|rest| rest.starts_with(b"/"))
    }

    /// The folders that hold it, outermost first.
    pub fn folders(&self) -> impl Iterator<Item = Self> {
        self.0.find_iter("/").map(|end| Self(self.0[..end].to_vec()))
    }

    /// Whether it is one of `places`, or lies below one.
    pub fn is_within(&self, places: &HashSet<&Self>) -> bool {
        places.contains(self) || self.folders().any(|folder| places.contains(&folder))
    }

    pub fn file_name(&self) -> &[u8] {
        self.0.rsplit_str("/").next().unwrap_or_default()
    }

    pub fn under(&self, root: &Path) -> PathBuf {
        let mut path = root.to_path_buf();
        path.extend(self.0.split_str("/").filter(|p| !p.is_empty()).map(|p| p.to_os_str_lossy()));
        path
    }
}

fn is_plain_name(name: &[u8]) -> bool {
    // The platform decides: `a\b` and `C:` are ordinary names only on Unix.
    let path = name.to_path_lossy();
    let mut parts = path.components();
    !name.contains(&0) && matches!((parts.next(), parts.next()), (Some(Component::Normal(_)), None))
}

impl From<RelPath> for String {
    fn from(path: RelPath) -> Self {
        let escape = |byte: u8| char::from_u32(ESCAPE + u32::from(byte));
        let mut text = String::with_capacity(path.0.len());
        for chunk in path.0.as_slice().utf8_chunks() {
            for letter in chunk.valid().chars() {
                if ESCAPES.contains(&letter) {
                    text.extend(letter.encode_utf8(&mut [0; 4]).bytes().filter_map(escape));
                } else {
                    text.push(letter);
                }
            }
            text.extend(chunk.invalid().iter().copied().filter_map(escape));
        }
        text
    }
}

impl TryFrom<String> for RelPath {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::parse(&text)
    }
}

/// For people: bytes that are not UTF-8 show as replacement marks.
impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.to_str_lossy())
    }
}

impl fmt::Debug for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_bstr().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_path_cannot_leave_the_root() {
        for outside in ["/etc/passwd", "../a", "a/../../b", "a\0b"] {
            assert!(RelPath::parse(outside).is_err(), "{outside}");
        }
        assert_eq!(RelPath::parse("./a//..dots.txt").unwrap().to_string(), "a/..dots.txt");
    }

    #[test]
    fn a_name_that_holds_an_escape_character_is_not_mistaken_for_a_byte() {
        let path = RelPath::from_bytes("\u{EFE9}".as_bytes()).unwrap();
        assert_eq!(RelPath::parse(&String::from(path.clone())).unwrap(), path);
        assert_ne!(path, RelPath::from_bytes(b"\xE9").unwrap());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_name_survives_json(bytes in prop::collection::vec(0x60u8.., 1..24)) {
            let path = RelPath::from_bytes(&bytes).unwrap();
            let json = serde_json::to_string(&path).unwrap();
            prop_assert_eq!(serde_json::from_str::<RelPath>(&json).unwrap(), path);
        }
    }
}
