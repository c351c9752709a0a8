//! A workspace's files as they are on disk, for the tree and the viewer.

use std::collections::HashSet;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use model::{Error, ErrorCode, Image, RelPath, Result, is_binary};
use protocol::{FileContent, FolderEntry};

use super::{Code, Location};
use crate::core::blocking;
use crate::workspace::unignored;

/// The largest file that is shown or diffed.
pub(crate) const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_FOLDER_ENTRIES: usize = 50_000;
pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

impl Code {
    pub(crate) async fn list(&self, folder: Location) -> Result<Vec<FolderEntry>> {
        folder.with(list).await
    }

    pub(crate) async fn read(&self, file: Location) -> Result<FileContent> {
        file.with(read).await
    }

    pub(crate) async fn dropped_image(&self, url: String) -> Result<Image> {
        blocking(move || dropped_image(&url)).await
    }
}

/// The text that the viewer and the diff both show, so that their lines agree.
pub(crate) fn shown_text(bytes: &[u8]) -> String {
    decode(bytes).0
}

/// UTF-16 is full of NULs, and says what it is with a mark.
pub(crate) fn is_text(bytes: &[u8]) -> bool {
    !is_binary(bytes) || encoding_rs::Encoding::for_bom(bytes).is_some()
}

fn is_pdf(bytes: &[u8]) -> bool {
    bytes.starts_with(b"%PDF-")
}

/// The text, and whether any bytes became replacement marks.
pub(super) fn decode(bytes: &[u8]) -> (String, bool) {
    let (text, _, replaced) = encoding_rs::UTF_8.decode(bytes);
    (text.replace("\r\n", "\n"), replaced)
}

/// Where `path` leads once symlinks are followed, or None if that is outside `root`.
fn resolve(root: &Path, path: &Path) -> std::io::Result<Option<PathBuf>> {
    dunce::canonicalize(path).map(|real| real.starts_with(root).then_some(real))
}

fn list(root: &Path, folder: &RelPath) -> Result<Vec<FolderEntry>> {
    let failed = |why: std::io::Error| match why.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => {
            Error::not_found(format!("The workspace has no folder {folder}."))
                .hint("List the folder above it to see what is there.")
        }
        _ => Error::io(format!("list {folder}"), why),
    };
    let real = resolve(root, &folder.under(root)).map_err(failed)?.ok_or_else(|| {
        Error::invalid(format!("{folder} is a link that leads out of the workspace."))
            .hint("Open it in your file manager.")
    })?;
    let children = fs::read_dir(&real).map_err(failed)?.flatten();
    let children: Vec<_> = children.take(MAX_FOLDER_ENTRIES + 1).collect();
    if children.len() > MAX_FOLDER_ENTRIES {
        let message = format!("This folder has more than {MAX_FOLDER_ENTRIES} entries.");
        return Err(Error::new(ErrorCode::TooLarge, message).hint("Open it in your file manager."));
    }

    // The walk starts at the root, because all that an ignored folder holds is ignored too.
    let wanted = real.clone();
    let kept: HashSet<PathBuf> = unignored(root)
        .filter_entry(move |at| {
            wanted.starts_with(at.path()) || at.path().parent() == Some(&wanted)
        })
        .max_depth(Some(real.components().count() - root.components().count() + 1))
        .build()
        .flatten()
        .map(ignore::DirEntry::into_path)
        .collect();

    let entry = |child: &fs::DirEntry| {
        let (name, kind) = (child.file_name(), child.file_type().ok()?);
        let leads_to_folder =
            || matches!(resolve(root, &child.path()), Ok(Some(to)) if to.is_dir());
        Some(FolderEntry {
            name: name.to_string_lossy().into_owned(),
            path: RelPath::below(root, &folder.under(root).join(name))?,
            folder: kind.is_dir() || (kind.is_symlink() && leads_to_folder()),
            ignored: !kept.contains(&child.path()),
        })
    };
    let mut entries: Vec<_> =
        children.iter().filter(|child| child.file_name() != ".git").filter_map(entry).collect();
    entries.sort_by_cached_key(|one| (!one.folder, one.name.to_lowercase(), one.path.clone()));
    Ok(entries)
}

/// The file that a dropped address names.
pub(super) fn dropped_path(url: &str) -> Result<PathBuf> {
    let named = url::Url::parse(url).ok().filter(|url| url.scheme() == "file");
    let real = named.and_then(|url| dunce::canonicalize(url.to_file_path().ok()?).ok());
    real.ok_or_else(|| Error::not_found(format!("{url} is no file on this machine.")))
}

fn dropped_image(url: &str) -> Result<Image> {
    let real = dropped_path(url)?;
    let placed = real.parent().and_then(|folder| Some((folder, RelPath::below(folder, &real)?)));
    let (folder, name) = placed.ok_or_else(|| Error::invalid(format!("{url} is not a file.")))?;
    match read(folder, &name)? {
        FileContent::Image { image, .. } => Ok(image),
        _ => Err(Error::invalid(format!("{name} is not an image that a model can read."))
            .hint("To point the agent to a file of the project, type @.")),
    }
}

pub(crate) fn read(root: &Path, path: &RelPath) -> Result<FileContent> {
    let failed = |why| Error::io(format!("read {path}"), why).hint("Check its permissions.");
    let named = path.under(root);
    let real = match resolve(root, &named) {
        Ok(Some(real)) => real,
        Ok(None) => return Ok(link(root, &named).unwrap_or(FileContent::Missing)),
        Err(why) if named.is_symlink() => return link(root, &named).ok_or_else(|| failed(why)),
        Err(why) if matches!(why.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(FileContent::Missing);
        }
        Err(why) => return Err(failed(why)),
    };

    // Opening a named pipe would wait for ever, so ask what it is first.
    let metadata = fs::metadata(&real).map_err(failed)?;
    if metadata.is_dir() {
        return Ok(FileContent::Folder);
    } else if !metadata.is_file() {
        let message = format!("{path:?} is a pipe, socket or device.");
        return Err(Error::invalid(message).hint("Open a file instead."));
    }
    let bytes = metadata.len();
    if bytes > MAX_FILE_BYTES {
        return Ok(FileContent::TooLarge { bytes, limit: MAX_FILE_BYTES });
    }
    let mut content = Vec::with_capacity(bytes as usize);
    let file = File::open(&real).map_err(failed)?;
    file.take(MAX_FILE_BYTES).read_to_end(&mut content).map_err(failed)?;

    if is_pdf(&content) && real.extension().is_some_and(|it| it.eq_ignore_ascii_case("pdf")) {
        return Ok(FileContent::Pdf { base64: BASE64_STANDARD.encode(content) });
    } else if is_text(&content) {
        let (text, replaced) = decode(&content);
        let mut hash = DefaultHasher::new();
        hash.write(text.as_bytes());
        let version = format!("{:016x}", hash.finish());
        return Ok(FileContent::Text { text, version, replaced });
    }
    Ok(match image_type(&real) {
        Some(media_type) => {
            let base64 = BASE64_STANDARD.encode(content);
            FileContent::Image { image: Image { media_type: media_type.into(), base64 }, bytes }
        }
        None => FileContent::Binary { bytes },
    })
}

/// The first symlink on the way to `path` that does not lead to a place in the workspace.
fn link(root: &Path, path: &Path) -> Option<FileContent> {
    let astray = path.ancestors().take_while(|at| !matches!(resolve(root, at), Ok(Some(_))));
    let target = fs::read_link(astray.last()?).ok()?;
    Some(FileContent::Link { target: target.display().to_string() })
}

pub(super) fn image_type(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "png" => Some("image/png"),
        "jpg" | "jpeg" => Some("image/jpeg"),
        "gif" => Some("image/gif"),
        "bmp" => Some("image/bmp"),
        "ico" => Some("image/x-icon"),
        "webp" => Some("image/webp"),
        _ => None,
    }
}
