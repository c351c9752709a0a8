//! Takes one hunk out of a file, and leaves every other byte as it is.

use model::{LineChange, RelPath};
use protocol::HunkRange;

use crate::code::{BYTE_ORDER_MARK, shown_text};

/// The run of changes that holds a line of `new`, or that removed lines just before it.
pub(super) fn at_line(old: &[u8], new: &[u8], line: u32) -> Option<HunkRange> {
    // The root has no language, so nothing is coloured.
    for hunk in syntax::diff(&RelPath::default(), &shown_text(old), &shown_text(new)) {
        let (mut old_start, mut new_start) = (hunk.old_start, hunk.new_start);
        for run in hunk
            .lines
            .chunk_by(|a, b| (a.change == LineChange::Same) == (b.change == LineChange::Same))
        {
            let without = |change| run.iter().filter(|it| it.change != change).count() as u32;
            let (old_lines, new_lines) = (without(LineChange::Added), without(LineChange::Removed));
            if without(LineChange::Same) > 0
                && (new_start..new_start + new_lines.max(1)).contains(&line)
            {
                return Some(HunkRange { old_start, old_lines, new_start, new_lines });
            }
            (old_start, new_start) = (old_start + old_lines, new_start + new_lines);
        }
    }
    None
}

/// None if the files have no such lines.
pub(super) fn reverted(old: &[u8], new: &[u8], hunk: HunkRange) -> Option<Vec<u8>> {
    let (olds, mut kept) = (lines(old), lines(new));
    let range = |start: u32, count: u32| {
        let start = start.checked_sub(1)? as usize;
        Some(start..start + count as usize)
    };
    let (taken, replaced) =
        (range(hunk.old_start, hunk.old_lines)?, range(hunk.new_start, hunk.new_lines)?);
    kept.get(replaced.clone())?;
    let reaches_end = taken.end == olds.len() && replaced.end == kept.len();
    kept.splice(replaced, olds.get(taken)?.iter().copied());
    // Lines that were added at the end may have given the last old one its newline.
    if let (true, Some(last), Some(old)) = (reaches_end, kept.last_mut(), olds.last())
        && last.starts_with(old)
    {
        *last = old;
    }

    let mut bytes =
        if new.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.to_vec() } else { Vec::new() };
    let crlf = kept.first().is_some_and(|line| line.ends_with(b"\r\n"));
    for (index, line) in kept.iter().enumerate() {
        bytes.extend(*line);
        if !line.ends_with(b"\n") && index + 1 < kept.len() {
            bytes.extend(if crlf { "\r\n" } else { "\n" }.bytes());
        }
    }
    Some(bytes)
}

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    text.split_inclusive(|byte| *byte == b'\n').collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn revert(old: &[u8], new: &[u8], line: u32) -> Option<Vec<u8>> {
        reverted(old, new, at_line(old, new, line)?)
    }

    #[test]
    fn reverting_the_only_hunk_gives_the_old_bytes() {
        let pairs: [(&[u8], &[u8]); 9] = [
            (b"a\nb", b"a\nb\nc\n"),
            (b"a\nb\nc\n", b"a\nb"),
            (b"a\r\nb\r\nc", b"a\r\nb"),
            (b"a\r\nb\nc\rd\n", b"a\r\nB\nc\rd\n"),
            (b"n=1\n# \xE9\n", b"n=2\n# \xE9\n"),
            (b"\xEF\xBB\xBFa\nb\n", b"\xEF\xBB\xBFnew\na\nb\n"),
            (b"", b"a\n"),
            (b"a\n", b""),
            (b"a\nb\n", b"b\n"),
        ];
        for (old, new) in pairs {
            assert_eq!(
                (1..4).find_map(|line| revert(old, new, line)).unwrap(),
                old,
                "{}",
                new.escape_ascii()
            );
        }
    }

    #[test]
    fn the_other_hunks_stay() {
        let file =
            |top: &str, end: &str| format!("{top}{}{end}", "same\r\n".repeat(9)).into_bytes();
        let (old, new) = (file("one\r\n", "last"), file("1\r\n2\r\n", "LAST\r\n"));
        assert_eq!(revert(&old, &new, 2).unwrap(), file("one\r\n", "LAST\r\n"));
        assert_eq!(revert(&old, &new, 12).unwrap(), file("1\r\n2\r\n", "last"));
        assert_eq!(revert(&old, &new, 3), None);
        let beyond = HunkRange { old_start: 11, old_lines: 2, new_start: 12, new_lines: 1 };
        assert_eq!(reverted(&old, &new, beyond), None);
    }
}
