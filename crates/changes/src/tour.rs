//! A way through a large change: the code that the rest builds on first, and mechanical changes last.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use model::{Chapter, ChapterFile, ChapterKind, Lines, MovedLines};
use syntax::Run;
use syntax::names::words;

use crate::ChangedFile;
use crate::file::Pattern;

static IMPORT: Pattern = Pattern::new(
    r"^\s*((pub(\([\w ]+\))? )?(use [^=]*|mod \w+;)|import\b[^(]*|from \S+ import .*|export .* from .*|#include .*|using [\w.]+;)$",
);
/// A name that is shorter says little of who uses what.
const MIN_NAME_LENGTH: usize = 4;

/// Every hunk is in exactly one chapter, and so is every file that has none.
pub fn tour(files: &[ChangedFile], moves: &[MovedLines]) -> Vec<Chapter> {
    let (uses, mechanical) = (uses(files), mechanical_hunks(files, moves));
    let mut users = vec![0; files.len()];
    let of_code = uses.iter().zip(files).filter(|(_, it)| !it.is_tests());
    of_code.flat_map(|(used, _)| used.keys()).for_each(|at| users[*at] += 1);
    let is_core =
        |at: &usize| kind_of(&files[*at]) == ChapterKind::Code && mechanical[*at].contains(&false);

    let mut chapters = BTreeMap::<_, Vec<(usize, Option<Vec<u32>>)>>::new();
    for (at, file) in files.iter().enumerate() {
        let which = |wanted: bool| {
            (0..)
                .zip(&mechanical[at])
                .filter(|it| *it.1 == wanted)
                .map(|it| it.0)
                .collect::<Vec<_>>()
        };
        let (own, rest, kind) = (which(false), which(true), kind_of(file));
        // A test is read after the code that it uses most.
        let tested = uses[at].iter().filter(|it| is_core(it.0)).max_by_key(|it| (it.1, it.0));
        let place = match (kind, tested) {
            (ChapterKind::Code, _) => (kind, title_of(file)),
            (ChapterKind::Tests, Some((code, _))) => (ChapterKind::Code, title_of(&files[*code])),
            _ => (kind, String::new()),
        };
        let mut put = |place, hunks| chapters.entry(place).or_default().push((at, hunks));
        if kind == ChapterKind::Mechanical || rest.is_empty() {
            put(place, None);
        } else if own.is_empty() {
            put((ChapterKind::Mechanical, String::new()), None);
        } else {
            put(place, Some(own));
            put((ChapterKind::Mechanical, String::new()), Some(rest));
        }
    }

    let size =
        |at: usize| files[at].runs.0.iter().map(|it| it.old.len() + it.new.len()).sum::<usize>();
    let mut chapters: Vec<_> = chapters.into_iter().collect();
    for (_, stops) in &mut chapters {
        stops.sort_by_key(|(at, _)| (files[*at].is_tests(), Reverse(users[*at]), &files[*at].path));
    }
    chapters.sort_by_cached_key(|((kind, _), stops)| {
        let own: HashSet<_> = stops.iter().map(|it| it.0).filter(is_core).collect();
        let others = (0..files.len()).filter(|at| is_core(at) && !own.contains(at));
        let built_on = others.filter(|at| uses[*at].keys().any(|it| own.contains(it))).count();
        let has_code = own.iter().any(|at| syntax::is_code(&files[*at].path));
        (*kind, !has_code, Reverse(built_on), Reverse(own.into_iter().map(size).sum::<usize>()))
    });
    let stop = |(at, hunks): (usize, _)| ChapterFile { path: files[at].path.clone(), hunks };
    let chapter = |((kind, title), stops): (_, Vec<_>)| Chapter {
        kind,
        title,
        stops: stops.into_iter().map(stop).collect(),
    };
    chapters.into_iter().map(chapter).collect()
}

fn kind_of(file: &ChangedFile) -> ChapterKind {
    let path = file.path.to_string().to_lowercase();
    let ends_in = |all: &[&str]| path.rsplit_once('.').is_some_and(|it| all.contains(&it.1));
    if file.is_generated || file.is_only_renamed {
        ChapterKind::Mechanical
    } else if file.is_tests() {
        ChapterKind::Tests
    } else if ends_in(&["md", "markdown", "mdx", "rst", "adoc"]) || path.starts_with("docs/") {
        ChapterKind::Docs
    } else if ends_in(&["json", "toml", "yaml", "yml", "ini", "cfg", "txt", "mod"])
        || path.starts_with('.')
    {
        ChapterKind::Settings
    } else {
        ChapterKind::Code
    }
}

fn title_of(file: &ChangedFile) -> String {
    let path = file.path.to_string();
    let folders = path.rsplit_once('/').map_or("", |it| it.0);
    file.spec.clone().unwrap_or_else(|| folders.split('/').take(3).collect::<Vec<_>>().join("/"))
}

/// For each file, how many names it takes from the changed symbols of each other one.
fn uses(files: &[ChangedFile]) -> Vec<HashMap<usize, usize>> {
    // A name that two files change could be either's.
    let mut homes = HashMap::new();
    for (at, file) in files.iter().enumerate().filter(|(_, it)| !it.is_tests()) {
        let [old, new] = file.parts();
        let known: HashSet<_> = old.iter().map(|it| (&it.name, it.fingerprint)).collect();
        let changed = new
            .iter()
            .filter(|it| it.kind.is_code() && !known.contains(&(&it.name, it.fingerprint)));
        for name in changed
            .filter_map(|it| it.name.rsplit('.').next())
            .filter(|it| it.len() >= MIN_NAME_LENGTH)
        {
            let home = homes.entry((syntax::names::family(&file.path), name)).or_insert(Some(at));
            *home = home.filter(|it| *it == at);
        }
    }
    let of = |(at, file): (usize, &ChangedFile)| {
        let (mut used, family) = (HashMap::new(), syntax::names::family(&file.path));
        let names: HashSet<_> =
            file.added().into_iter().flat_map(|(_, text)| words(text)).collect();
        for home in
            names.into_iter().filter_map(|name| *homes.get(&(family, name))?).filter(|it| *it != at)
        {
            *used.entry(home).or_default() += 1;
        }
        used
    };
    files.iter().enumerate().map(of).collect()
}

/// For each hunk of each file, whether it only imports, respaces, moves or renames.
fn mechanical_hunks(files: &[ChangedFile], moves: &[MovedLines]) -> Vec<Vec<bool>> {
    let [were, are] = [0, 1].map(|side| {
        let parts = files.iter().flat_map(|it| it.parts()[side]);
        parts.filter_map(|it| it.name.rsplit('.').next()).collect::<HashSet<_>>()
    });
    // Any other word in place of another changes the meaning.
    let is_rename = |[from, to]: [&str; 2]| {
        were.contains(from) && !are.contains(from) && are.contains(to) && !were.contains(to)
    };
    let judge = |file: &ChangedFile| {
        // Elsewhere the spaces may be the meaning.
        let ignores_spaces =
            syntax::names::family(&file.path).is_some_and(|it| !matches!(it, "py" | "sh"));
        let is_mechanical = |sides: &[Vec<&str>; 2]| {
            let [old, new] =
                sides.each_ref().map(|it| it.iter().flat_map(|line| line.split_whitespace()));
            sides.iter().all(Vec::is_empty)
                || ignores_spaces && old.eq(new) && quoted(&sides[0]).eq(quoted(&sides[1]))
                || renamed(sides).is_some_and(is_rename)
        };
        hunks_of(file, moves).iter().map(is_mechanical).collect()
    };
    files.iter().map(judge).collect()
}

fn quoted<'a>(lines: &'a [&str]) -> impl Iterator<Item = &'a str> {
    lines.iter().flat_map(|it| it.split(['"', '\'', '`']).skip(1).step_by(2))
}

/// The lines that each hunk removes and adds, less blank ones, symbols that moved, and imports that
/// only come or go.
fn hunks_of<'a>(file: &'a ChangedFile, moves: &[MovedLines]) -> Vec<[Vec<&'a str>; 2]> {
    let left = moves.iter().filter(|it| it.from_path == file.path).map(|it| it.from);
    let came = moves.iter().filter(|it| it.to_path == file.path).map(|it| it.to);
    // Statements in another order do something else.
    let holds_symbol = |side: usize, moved: &Lines| {
        file.parts()[side].iter().any(|it| (moved.line..=moved.end_line).contains(&it.lines[0]))
    };
    let moved: [Vec<Lines>; 2] = [
        left.filter(|it| holds_symbol(0, it)).collect(),
        came.filter(|it| holds_symbol(1, it)).collect(),
    ];
    let (lines, is_code) = (
        file.texts.each_ref().map(|it| it.lines().collect::<Vec<_>>()),
        syntax::is_code(&file.path),
    );
    let side = |runs: &[Run], side: usize, range: fn(&Run) -> Range<usize>| {
        let stays = |at: &usize| {
            !moved[side].iter().any(|it| (it.line..=it.end_line).contains(&(*at as u32 + 1)))
        };
        let texts = runs.iter().flat_map(range).filter(stays).map(|at| lines[side][at]);
        texts.filter(|it| !it.trim().is_empty()).collect::<Vec<_>>()
    };
    let is_import = |line: &&str| is_code && IMPORT.is_in(line);
    let hunk = |runs| {
        let mut sides = [side(runs, 0, |it| it.old.clone()), side(runs, 1, |it| it.new.clone())];
        let [old, new] = sides.each_ref().map(|lines| {
            lines.iter().copied().filter(is_import).flat_map(words).collect::<HashSet<_>>()
        });
        if old.is_subset(&new) || new.is_subset(&old) {
            sides.iter_mut().for_each(|it| it.retain(|line| !is_import(line)));
        }
        sides
    };
    file.runs.hunks().map(hunk).collect()
}

/// The one name that a hunk replaces, and its replacement, if it does nothing else.
fn renamed<'a>([old, new]: &[Vec<&'a str>; 2]) -> Option<[&'a str; 2]> {
    let pairs = old.iter().zip(new).flat_map(|(a, b)| words(a).zip(words(b)));
    let (from, to) = pairs.into_iter().find(|(a, b)| a != b).filter(|_| old.len() == new.len())?;
    old.iter().zip(new).all(|(a, b)| a.replace(from, to) == *b).then_some([from, to])
}
