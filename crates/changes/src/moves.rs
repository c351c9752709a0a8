//! Code that was removed in one place and added in another.

use std::collections::HashMap;

use model::{Lines, MovedLines, Side};

use crate::ChangedFile;

/// The least that counts as a move. Less is found twice by chance.
const MIN_LINES: usize = 3;
const MIN_LETTERS: usize = 40;
/// The most places that are tried for one line.
const MAX_PLACES: usize = 16;

struct Line<'a> {
    file: usize,
    number: u32,
    text: &'a str,
    indent: isize,
}

fn lines<'a>(
    files: &'a [ChangedFile],
    of: fn(&'a ChangedFile) -> Vec<(u32, &'a str)>,
) -> Vec<Line<'a>> {
    let written = files.iter().enumerate().filter(|(_, it)| !it.is_generated);
    let all = written.flat_map(|(file, it)| of(it).into_iter().map(move |line| (file, line)));
    let line = |(file, (number, whole)): (usize, (u32, &'a str))| {
        let text = whole.trim_start();
        Line { file, number, text, indent: (whole.len() - text.len()) as isize }
    };
    all.map(line).collect()
}

/// Blocks that are the same letter for letter. A whole block may be indented anew.
pub fn moves(files: &[ChangedFile]) -> Vec<MovedLines> {
    let (removed, added) = (lines(files, ChangedFile::removed), lines(files, ChangedFile::added));
    let mut places = HashMap::<&str, Vec<usize>>::new();
    for (at, line) in removed.iter().enumerate().filter(|(_, it)| !it.text.is_empty()) {
        places.entry(line.text).or_default().push(at);
    }
    let (mut all, mut is_taken, mut next) = (Vec::new(), vec![false; removed.len()], 0);
    while let Some(to) = added.get(next) {
        let length = |start: usize| {
            let (from, pairs) =
                (&removed[start], removed[start..].iter().zip(&added[next..]).zip(0..));
            let same = pairs.take_while(|&((old, new), nth)| {
                !is_taken[start + nth as usize]
                    && (old.file, old.number, new.file, new.number)
                        == (from.file, from.number + nth, to.file, to.number + nth)
                    && old.text == new.text
                    && (old.text.is_empty() || new.indent - old.indent == to.indent - from.indent)
            });
            same.count()
        };
        let starts =
            places.get(to.text).into_iter().flatten().filter(|at| !is_taken[**at]).take(MAX_PLACES);
        let (length, start) = starts.map(|at| (length(*at), *at)).max().unwrap_or_default();
        let block = &added[next..next + length];
        let letters =
            block.iter().flat_map(|it| it.text.chars()).filter(|it| it.is_alphanumeric()).count();
        if length < MIN_LINES || letters < MIN_LETTERS {
            next += 1;
            continue;
        }
        let from = &removed[start];
        // What was indented where it stands has not moved, and may mean something else now.
        let runs = &files[to.file].runs.0;
        let is_in_place = from.file == to.file
            && runs.iter().any(|run| {
                run.old.contains(&(from.number as usize - 1))
                    && run.new.contains(&(to.number as usize - 1))
            });
        let span = |side, line| Lines { side, line, end_line: line + length as u32 - 1 };
        all.extend((!is_in_place).then(|| MovedLines {
            from_path: files[from.file].path.clone(),
            from: span(Side::Old, from.number),
            to_path: files[to.file].path.clone(),
            to: span(Side::New, to.number),
        }));
        is_taken[start..start + length].fill(true);
        next += length;
    }
    all
}
