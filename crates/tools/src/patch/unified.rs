//! Unified diffs, with or without git's headers. Models miscount, so counts only settle doubts.

use bstr::ByteSlice;

use super::{Action, FilePatch, Hunk, Mark, stray_line};

const NO_FILE: &str = "/dev/null";

pub(super) struct Numbers {
    /// The hunk's first line, from 0.
    pub start: usize,
    old_count: usize,
}

/// Reads `@@ -12,3 +12,4 @@`.
pub(super) fn header(line: &str) -> Option<Numbers> {
    let old = line.strip_prefix("@@")?.trim_start().strip_prefix('-')?.split(' ').next()?;
    let (first, count) = old.split_once(',').unwrap_or((old, "1"));
    let (first, old_count): (usize, usize) = (first.parse().ok()?, count.parse().ok()?);
    // An empty range is named by the line before it.
    Some(Numbers { start: if old_count == 0 { first } else { first.saturating_sub(1) }, old_count })
}

pub(super) fn parse(lines: &[&str]) -> Result<Vec<FilePatch>, String> {
    let mut files: Vec<FilePatch> = Vec::new();
    let mut in_git_header = false;
    let mut in_hunk = false;
    let mut old_count = 0;
    let mut rest = lines.iter().copied().enumerate();
    while let Some((index, line)) = rest.next() {
        if let Some(names) = line.strip_prefix("diff --git ") {
            files.push(FilePatch { path: first_of_two(names), ..FilePatch::default() });
            (in_git_header, in_hunk) = (true, false);
            continue;
        }
        if let Some((old, new)) = names(&lines[index..]) {
            let open = files.last().and_then(|file| file.hunks.last()).filter(|_| in_hunk);
            // "-- a" removed and "++ b" added look the same, but complete their hunk.
            let completes = open.is_some_and(|hunk| hunk.old().len() + 1 == old_count);
            if !completes || old == new || old == NO_FILE || new == NO_FILE {
                let started = files.pop_if(|_| in_git_header).unwrap_or_default();
                files.push(named(started, old, new));
                (in_git_header, in_hunk) = (false, false);
                rest.next();
                continue;
            }
        }
        let Some(file) = files.last_mut() else { continue };
        if line.starts_with("@@") {
            let numbers = header(line);
            old_count = numbers.as_ref().map_or(0, |numbers| numbers.old_count);
            file.hunks.push(Hunk { hint: numbers.map(|numbers| numbers.start), ..Hunk::default() });
            (in_git_header, in_hunk) = (false, true);
        } else if in_git_header {
            take_git_header(file, line)?;
        } else if let Some(hunk) = file.hunks.last_mut().filter(|_| in_hunk) {
            let signs_off = line == "-- " && hunk.old().len() == old_count;
            in_hunk = !signs_off && hunk.take(line);
            // Words after the diff are harmless; a hunk that goes on after them has lost a line.
            let has_change = hunk.marked(|m| matches!(m, Mark::Added | Mark::Removed)).next();
            if !in_hunk && (has_change.is_none() || changes_follow(&lines[index + 1..])) {
                return Err(stray_line(index, line));
            }
        }
    }
    Ok(files)
}

fn changes_follow(lines: &[&str]) -> bool {
    let ends = |line: &str| ["@@", "--- ", "diff ", "```"].iter().any(|end| line.starts_with(end));
    lines.iter().take_while(|line| !ends(line)).any(|line| line.starts_with(['+', '-']))
}

/// The two paths, if a file's header starts here.
fn names(lines: &[&str]) -> Option<(String, String)> {
    let [old, new, hunk, ..] = lines else { return None };
    let (old, new) = (path(old.strip_prefix("--- ")?), path(new.strip_prefix("+++ ")?));
    let prefixed = |path: &str, prefix| path == NO_FILE || path.starts_with(prefix);
    hunk.starts_with("@@").then(|| match prefixed(&old, "a/") && prefixed(&new, "b/") {
        true => (unprefixed(&old, "a/"), unprefixed(&new, "b/")),
        false => (old, new),
    })
}

fn unprefixed(path: &str, prefix: &str) -> String {
    path.strip_prefix(prefix).unwrap_or(path).to_owned()
}

fn named(file: FilePatch, old: String, new: String) -> FilePatch {
    if old == NO_FILE {
        FilePatch { path: new, action: Action::Add, ..file }
    } else if new == NO_FILE {
        FilePatch { path: old, action: Action::Delete, ..file }
    } else if old == new || old.strip_suffix(".orig") == Some(&new) {
        FilePatch { path: new, ..file }
    } else {
        FilePatch { path: old, move_to: Some(new), ..file }
    }
}

fn take_git_header(file: &mut FilePatch, line: &str) -> Result<(), String> {
    if let Some(old) = line.strip_prefix("rename from ") {
        file.path = path(old);
    } else if let Some(new) = line.strip_prefix("rename to ") {
        file.move_to = Some(path(new));
    } else if line.starts_with("deleted file mode ") {
        file.action = Action::Delete;
    } else if ["Binary files ", "GIT binary patch", "copy from ", "new file mode 120000"]
        .iter()
        .any(|start| line.starts_with(start))
    {
        let path = &file.path;
        return Err(format!("{path}: use the shell for copies, symlinks and binary files."));
    } else if let Some(mode) = line.strip_prefix("new file mode ") {
        file.action = Action::Add;
        file.executable = Some(mode.ends_with("755"));
    } else if let Some(mode) = line.strip_prefix("new mode ") {
        file.executable = Some(mode.ends_with("755"));
    }
    Ok(())
}

/// The path in `a/x y b/x y`. The two halves differ only in a rename, which names them again.
fn first_of_two(names: &str) -> String {
    unprefixed(&path(&names[..names.floor_char_boundary(names.len() / 2)]), "a/")
}

/// Drops a timestamp, and undoes git's quoting of unusual names.
fn path(written: &str) -> String {
    let written = written.split('\t').next().unwrap_or(written).trim();
    let Some(quoted) = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return written.to_owned();
    };
    let (mut rest, mut bytes) = (quoted.as_bytes(), Vec::new());
    loop {
        let (byte, length) = match *rest {
            [] => return bytes.to_str_lossy().into_owned(),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), 4)
            }
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', escaped, ..] => (escaped, 2),
            [plain, ..] => (plain, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
