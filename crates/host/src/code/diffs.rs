//! One file's diff between two snapshots, with a note for whatever the hunks cannot show.

use std::borrow::Cow;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use git::Blob;
use model::{Error, Image, LineChange, RelPath, Result, Workspace};
use protocol::{DiffFile, DiffNote, FileDiff, Picture};
use syntax::{DataFormat, DiffOptions};

use super::Code;
use super::files::{BYTE_ORDER_MARK, MAX_FILE_BYTES, image_type, is_text, shown_text};
use crate::core::blocking;

const MAX_LINES: usize = 50_000;
const PREVIEW_LINES: usize = 400;

impl Code {
    pub(crate) async fn diff(
        &self,
        workspace: Workspace,
        mut params: DiffFile,
    ) -> Result<FileDiff> {
        let (from, to) = match (params.from.take(), params.to.take()) {
            (Some(from), Some(to)) => (from, to),
            (from, to) => {
                let now = self.workspaces.changes(&workspace).await?;
                if from.is_none() && to.is_none() && params.old_path.is_none() {
                    let change = now.files.into_iter().find(|file| file.path == params.path);
                    params.old_path = change.and_then(|file| file.old_path);
                }
                (from.unwrap_or(now.base), to.unwrap_or(now.snapshot))
            }
        };
        let (path, old_path) = (&params.path, params.old_path.as_ref());
        let (old, new) = tokio::try_join!(
            self.workspaces.file_at(&workspace, &from, old_path.unwrap_or(path), MAX_FILE_BYTES),
            self.workspaces.file_at(&workspace, &to, path, MAX_FILE_BYTES),
        )?;
        if old.is_none() && new.is_none() {
            return Err(Error::not_found(format!("Neither side of the diff has a file {path}."))
                .hint("Check the path. Ignored and skipped files are in no snapshot."));
        }
        blocking(move || {
            match DataFormat::of(&params.path).filter(|_| params.readable == Some(true)) {
                Some(format) => compare_readably(params, format, [old, new]),
                None => Ok(compare(&params, old.as_ref(), new.as_ref())),
            }
        })
        .await
    }
}

fn compare(params: &DiffFile, old: Option<&Blob>, new: Option<&Blob>) -> FileDiff {
    let mut diff = FileDiff::default();
    let both = old.zip(new);
    if let Some((old, new)) = both.filter(|(old, new)| old.mode != new.mode) {
        let (from, to) = (format!("{:o}", old.mode), format!("{:o}", new.mode));
        diff.notes.push(DiffNote::ModeChanged { from, to });
    }

    diff.notes.extend(new.or(old).filter(|it| it.mode == 0o120000).map(|_| DiffNote::Link));

    let bytes = [old, new].map(|side| side.map_or(Some(&[][..]), |one| one.bytes.as_deref()));
    let [was_wide, is_wide] = bytes.map(|it| it.is_some_and(is_utf16));
    diff.notes.extend((both.is_some() && was_wide != is_wide).then_some(DiffNote::EncodingChanged));
    match bytes[0].zip(bytes[1]) {
        None => diff.notes.push(DiffNote::TooLarge { limit: MAX_FILE_BYTES }),
        Some((before, after)) if !is_text(before) || !is_text(after) => {
            let name = params.path.to_string();
            [diff.before, diff.after] = [old, new].map(|side| picture(Path::new(&name), side?));
            if diff.before.is_none() && diff.after.is_none() && before != after {
                diff.notes.push(DiffNote::Binary);
            }
        }
        Some((before, after)) => {
            let [before, after] = [before, after].map(|bytes| match is_utf16(bytes) {
                true => encoding_rs::UTF_8.decode(bytes).0.into_owned().into_bytes().into(),
                false => Cow::Borrowed(bytes),
            });
            let (before, after) = (&*before, &*after);
            compare_lines(&mut diff, params, before, after);
            if both.is_some() {
                let mut lines = diff.hunks.iter().flat_map(|hunk| &hunk.lines);
                let same_lines = lines.all(|line| line.change == LineChange::Same);
                diff.notes.extend(unseen(before, after, same_lines));
            }
        }
    }
    diff
}

fn is_utf16(bytes: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(bytes).is_some_and(|it| it.0 != encoding_rs::UTF_8)
}

fn compare_readably(
    mut params: DiffFile,
    format: DataFormat,
    sides: [Option<Blob>; 2],
) -> Result<FileDiff> {
    let mut diff = FileDiff::default();
    let [Some(old), Some(new)] =
        sides.map(|it| it.map_or(Some(String::new()), |it| Some(shown_text(&it.bytes?))))
    else {
        return Ok(FileDiff { notes: vec![DiffNote::TooLarge { limit: MAX_FILE_BYTES }], ..diff });
    };
    let ([old, new], name) = format.comparable([&old, &new])?;
    (params.path, params.quick) = (RelPath::parse(name)?, None);
    compare_lines(&mut diff, &params, old.as_bytes(), new.as_bytes());
    Ok(FileDiff { symbols: Vec::new(), ..diff })
}

fn compare_lines(diff: &mut FileDiff, params: &DiffFile, old: &[u8], new: &[u8]) {
    diff.preview = params.quick == Some(true)
        && syntax::is_slow_to_compare(&params.path, old.len() + new.len());
    let options = DiffOptions {
        ignore_whitespace: params.ignore_whitespace == Some(true),
        reveal: params.reveal.as_deref().unwrap_or_default(),
        max_lines: Some(if diff.preview { PREVIEW_LINES } else { MAX_LINES }),
        plain: diff.preview,
    };
    let [old, new] = [old, new].map(|text| text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text));
    let compared = syntax::compare(&params.path, old, new, &options);
    let mut lines = compared.hunks.iter().flat_map(|hunk| &hunk.lines);
    let (left_out, respaced) = (compared.left_out, compared.respaced);
    let notes = [
        [old, new].iter().any(|text| str::from_utf8(text).is_err()).then_some(DiffNote::NotUtf8),
        lines
            .any(|line| line.cut.is_some())
            .then_some(DiffNote::LongLines { limit: syntax::MAX_LINE_CHARS as u32 }),
        (left_out > 0).then_some(DiffNote::CutShort { lines: left_out }),
        (respaced > 0).then_some(DiffNote::WhitespaceHidden { lines: respaced }),
    ];
    diff.notes.extend(notes.into_iter().flatten());
    (diff.hunks, diff.symbols, diff.length) = (compared.hunks, compared.symbols, compared.length);
}

fn picture(name: &Path, file: &Blob) -> Option<Picture> {
    let media_type = image_type(name)?.into();
    let base64 = BASE64_STANDARD.encode(file.bytes.as_ref()?);
    Some(Picture { image: Image { media_type, base64 }, bytes: file.size })
}

/// Changes to bytes that no line shows.
fn unseen(old: &[u8], new: &[u8], same_lines: bool) -> impl Iterator<Item = DiffNote> {
    let (before, after) = (carriage_returns(old), carriage_returns(new));
    let kinds = |endings: &[bool]| (endings.contains(&true), endings.contains(&false));
    let endings = if same_lines {
        before.iter().zip(&after).any(|(before, after)| before != after)
    } else {
        !before.is_empty() && !after.is_empty() && kinds(&before) != kinds(&after)
    };
    let flipped = |has: fn(&[u8]) -> bool| (has(old) != has(new)).then(|| has(new));
    let newline = flipped(|bytes| bytes.is_empty() || bytes.ends_with(b"\n"));
    let mark = flipped(|bytes| bytes.starts_with(BYTE_ORDER_MARK));
    [
        endings.then_some(DiffNote::LineEndingsChanged),
        newline.map(|present| DiffNote::FinalNewlineChanged { present }),
        mark.map(|present| DiffNote::ByteOrderMarkChanged { present }),
    ]
    .into_iter()
    .flatten()
}

/// For each line that has an ending, whether it is CRLF.
fn carriage_returns(bytes: &[u8]) -> Vec<bool> {
    let lines = bytes.split_inclusive(|byte| *byte == b'\n');
    lines.filter(|line| line.ends_with(b"\n")).map(|line| line.ends_with(b"\r\n")).collect()
}
