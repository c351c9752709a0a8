//! The code that specs hold: one version of a file, and the symbols in it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use bstr::ByteSlice;
use model::{Error, RelPath, Result, SymbolKind};
use parking_lot::Mutex;
use regex::Regex;
use sha2::{Digest, Sha256};
use syntax::{Fingerprint, Part, Parts};

const MAX_PARSED: usize = 256;
const MAX_FILE_BYTES: u64 = 16 << 20;

/// Reads one version of the project's files. None if it has no such file.
pub type Read<'a> = &'a dyn Fn(&RelPath) -> Result<Option<Vec<u8>>>;

type Parsed = HashMap<(RelPath, Fingerprint), Option<Arc<Parts>>>;

/// The files that were parsed last. A review asks about the same ones at every save.
static PARSED: LazyLock<Mutex<Parsed>> = LazyLock::new(Mutex::default);

/// Reads a file on disk as git would store it: a link is its target, and is not followed.
pub fn read_file(root: &Path, path: &RelPath) -> Result<Option<Vec<u8>>> {
    let file = path.under(root);
    let is_behind_link =
        file.ancestors().skip(1).take_while(|it| *it != root).any(Path::is_symlink);
    let read = match file.symlink_metadata() {
        Ok(_) if is_behind_link => return Ok(None),
        Ok(about) if about.is_symlink() => {
            file.read_link().map(|it| it.into_os_string().into_encoded_bytes())
        }
        Ok(about) if about.is_file() && about.len() <= MAX_FILE_BYTES => std::fs::read(&file),
        // A submodule or a huge file, of which only a change matters.
        Ok(about) => Ok(format!("\0{} {:?}", about.len(), about.modified().ok()).into()),
        Err(_) => return Ok(None),
    };
    read.map(Some).map_err(|why| Error::io(format_args!("read {path}"), why))
}

/// One version of a file, with LF line endings and no byte order mark.
pub struct Source {
    path: RelPath,
    /// Empty if it is not text.
    pub(crate) text: String,
    pub(crate) digest: Fingerprint,
}

/// What a link names in a file.
#[derive(Clone)]
pub struct Named {
    pub(crate) fingerprint: Fingerprint,
    pub lines: [u32; 2],
}

impl Source {
    pub fn read(read: Read, path: &RelPath) -> Result<Option<Self>> {
        Ok(read(path)?.map(|bytes| Self::of(path, &bytes)))
    }

    pub fn of(path: &RelPath, bytes: &[u8]) -> Self {
        let (text, _, is_lossy) = encoding_rs::UTF_8.decode(bytes);
        let text = if text.contains('\0') { String::new() } else { text.replace("\r\n", "\n") };
        let exact = if is_lossy || text.is_empty() { bytes } else { text.as_bytes() };
        Self { path: path.clone(), digest: Sha256::digest(exact).into(), text }
    }

    pub(crate) fn parts(&self) -> Option<Arc<Parts>> {
        let key = (self.path.clone(), self.digest);
        if let Some(known) = PARSED.lock().get(&key) {
            return known.clone();
        }
        let parts = syntax::parts(&self.path, &self.text);
        let (parts, mut parsed) = (parts.map(Arc::new), PARSED.lock());
        if parsed.len() >= MAX_PARSED {
            parsed.clear();
        }
        parsed.insert(key, parts.clone());
        parts
    }

    /// What a link's fragment names. In a language with no outline, that is the whole file.
    pub fn named(&self, name: &str) -> Option<Named> {
        let Some(parts) = self.parts() else {
            let lines = [1, self.text.lines().count().max(1) as u32];
            return Some(Named { fingerprint: self.digest, lines });
        };
        let ending = format!(".{name}");
        // The closest fit: the whole name before its end, and a type before its `impl` blocks.
        let fit = |part: &Part| (part.name != name, part.kind == SymbolKind::Implementation);
        let all =
            || parts.symbols.iter().filter(|it| it.name == name || it.name.ends_with(&ending));
        let best = all().map(fit).min()?;
        let found: Vec<_> = all().filter(|part| fit(part) == best).collect();
        let mut prints: Vec<_> = found.iter().map(|part| part.fingerprint).collect();
        prints.sort_unstable();
        let fingerprint = match prints[..] {
            [one] => one,
            _ => Sha256::digest(prints.concat()).into(),
        };
        Some(Named { fingerprint, lines: found.first()?.lines })
    }

    pub(crate) fn closest_name(&self, name: &str) -> Option<String> {
        let parts = self.parts()?;
        let likeness = |part: &Part| {
            let last = part.name.rsplit('.').next().unwrap_or_default();
            [&part.name[..], last]
                .map(|it| strsim::jaro_winkler(name, it))
                .into_iter()
                .fold(0.0, f64::max)
        };
        parts
            .symbols
            .iter()
            .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
            .map(|it| it.name.clone())
    }

    /// Whether the two differ only in layout and comments.
    pub(crate) fn is_reformatted_as(&self, other: &Self) -> bool {
        static UNSPOKEN: LazyLock<Option<Regex>> =
            LazyLock::new(|| Regex::new(r"(?s)/\*.*?\*/|<!--.*?-->|(//|#)[^\n]*").ok());
        // Nearly every real change shows in its letters, which spares two parses.
        let letters = |text: &str| {
            let code = UNSPOKEN.iter().flat_map(|comments| comments.split(text));
            code.flat_map(str::bytes).filter(u8::is_ascii_alphanumeric).collect::<Vec<_>>()
        };
        if self.digest == other.digest {
            return true;
        } else if self.text.is_empty() || letters(&self.text) != letters(&other.text) {
            return false;
        }
        match self.parts().zip(other.parts()) {
            Some((one, other)) => one.whole == other.whole,
            None => filled_lines(&self.text).eq(filled_lines(&other.text)),
        }
    }

    /// Whether it says that a program wrote it.
    pub(crate) fn has_banner(&self) -> bool {
        syntax::has_generated_banner(self.text.as_bytes())
    }
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty())
}

/// What one version's `.gitattributes` files say of a path's being generated, if anything.
pub(crate) fn marked_generated(read: Read, path: &RelPath) -> Result<Option<bool>> {
    let ends = path.as_bytes().find_iter("/").map(|slash| slash + 1);
    let mut marked = None;
    for end in [0].into_iter().chain(ends) {
        let (folder, rest) = path.as_bytes().split_at(end);
        let Some(file) =
            Source::read(read, &RelPath::from_bytes(&[folder, b".gitattributes"].concat())?)?
        else {
            continue;
        };
        for line in file.text.lines().filter(|line| line.contains("linguist-generated")) {
            let mut words = line.split_whitespace();
            let mut pattern = ignore::gitignore::GitignoreBuilder::new("");
            pattern.add_line(None, words.next().unwrap_or_default()).ok();
            if pattern.build().is_ok_and(|it| it.matched(rest.to_path_lossy(), false).is_ignore()) {
                marked = Some(
                    words.any(|it| matches!(it, "linguist-generated" | "linguist-generated=true")),
                );
            }
        }
    }
    Ok(marked)
}

/// Whether a program writes a file, going by one version of the project.
pub(crate) fn is_generated(read: Read, path: &RelPath, source: Option<&Source>) -> Result<bool> {
    let shows_it = || source.is_some_and(|it| syntax::has_generated_name(path) || it.has_banner());
    Ok(marked_generated(read, path)?.unwrap_or_else(shows_it))
}
