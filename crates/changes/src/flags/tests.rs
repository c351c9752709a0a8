//! Tests that a change removes, skips or weakens.

use model::{Flag, FlagKind, Side, SymbolKind};
use syntax::Part;

use crate::ChangedFile;
use crate::file::{Pattern, is_named_as_tests};

static MARKED: Pattern = Pattern::new(
    r"(?m)^\s*(#\[(\w+::)*(test|rstest|test_case)\b|@(Parameterized)?Test\b|\[(Fact|Theory|Test|TestMethod|TestCase)\b|#\[Test\b)",
);
static SKIPS: Pattern = Pattern::new(
    r"(?m)^\s*(//go:build ignore|#\[(ignore|cfg\(any\(\)\)|cfg_attr\(.*\bignore)|@(\w+\.)*(skip\w*|xfail|expectedFailure|Disabled\w*|Ignore)\b|pytestmark\b.*\b(skip|xfail)|(pytest|self)\.(skip|skipTest|xfail)\(|[tb]\.Skip\w*\(|(test\.)?(it|test|describe)\.(skip|skipIf|only|todo|fixme|fails|failing)\b|(xit|xtest|xdescribe|fit|fdescribe)\(['\x22`]|\[(Ignore\b|\w+\(Skip\s*=)|\$this->markTest(Skipped|Incomplete)|throw XCTSkip)",
);
static ASSERTS: Pattern = Pattern::new(
    r"\b((prop_|debug_)?assert\w*|Assert\w*|XCTAssert\w*|require\.\w+|t\.(Error|Fatal)\w*|pytest\.raises|should\w*)\b|(^|[^.\w])expect[.(]",
);
/// Assertions that hold of nearly anything.
static LOOSE: Pattern = Pattern::new(
    r"(?m)\bassert!?[ (]+([Tt]rue|1)\s*(\)|$)|\bassertTrue\(([Tt]rue)\)|\bexpect\(true\)|\.(toBeTruthy|toBeDefined)\(|\bassert(Is)?Not(None|Null)\(|\bassert .* is not None$|\bassert!\(.*\.is_(ok|some)\(\)\)|\.toThrow\(\)|\bassert .* (>|>=|!=) 0$|\bexcept AssertionError|#\[should_panic|(\bor True|\|\| true)\b",
);
static RETURNS: Pattern = Pattern::new(r"(?m)^\s*return;?\s*$");
/// The first lines of tests that no outline has.
static UNLISTED: Pattern =
    Pattern::new(r#"^\s*((it|test)\.each\b|(it|specify) ["'].* do$|(pub )?mod \w*tests;)"#);
static TITLE: Pattern = Pattern::new(r#"\(["'`]([^"'`]+)"#);

/// How alike two tests' texts must be for one to count as the other under a new name.
const MIN_LIKENESS: f64 = 0.7;
/// The most new tests that a removed one is compared with.
const MAX_COMPARED: usize = 300;

struct Test<'a> {
    file: &'a ChangedFile,
    part: &'a Part,
    /// Its lines, less those that are comments.
    text: String,
}

impl Test<'_> {
    fn name(&self) -> &str {
        let title = self.part.name.rsplit('.').next().filter(|_| !self.part.is_test_call);
        title.unwrap_or(&self.part.name)
    }

    fn is_in(&self, others: &[Test]) -> bool {
        others.iter().any(|it| {
            it.part.fingerprint == self.part.fingerprint && it.part.name == self.part.name
        })
    }

    fn assertions(&self) -> usize {
        ASSERTS
            .captures(&self.text)
            .filter(|it| &it[0] != "AssertionError")
            .count()
            .saturating_sub(LOOSE.captures(&self.text).count())
    }
}

fn without_comment(line: &str) -> &str {
    let start = [" # ", " // "].iter().filter_map(|it| line.find(it)).min();
    line[..start.unwrap_or(line.len())].trim_end()
}

fn tests_of(file: &ChangedFile, side: usize) -> Vec<Test<'_>> {
    let lines: Vec<_> = file.texts[side].lines().collect();
    let is_code =
        |line: &&&str| !["//", "# ", "/*", "* "].iter().any(|it| line.trim_start().starts_with(it));
    let functions = file.parts()[side]
        .iter()
        .filter(|it| matches!(it.kind, SymbolKind::Function | SymbolKind::Method));
    let tests = functions.filter_map(|part| {
        let own = lines.get(part.lines[0] as usize - 1..part.lines[1] as usize)?;
        let test = Test {
            file,
            part,
            text: own
                .iter()
                .filter(is_code)
                .map(|it| without_comment(it))
                .collect::<Vec<_>>()
                .join("\n"),
        };
        let is_named = match syntax::names::family(&file.path)? {
            "go" => test.name().starts_with("Test"),
            "py" => {
                let is_collected = part.name.split_once('.').is_none_or(|it| it.0.contains("Test"))
                    || file.texts[side].contains("TestCase");
                is_collected
                    && (test.name().starts_with("test_")
                        || file.is_tests() && test.name().starts_with("test"))
            }
            "rs" | "js" => false,
            _ => file.is_tests() && test.name().starts_with("test"),
        };
        (part.is_test_call || is_named || MARKED.is_in(&test.text)).then_some(test)
    });
    tests.collect()
}

pub(super) fn flags(files: &[ChangedFile]) -> Vec<Flag> {
    let sides: Vec<_> = files.iter().map(|file| [0, 1].map(|side| tests_of(file, side))).collect();
    let changed = |own: usize| -> Vec<_> {
        sides
            .iter()
            .flat_map(|both| both[own].iter().filter(move |it| !it.is_in(&both[1 - own])))
            .collect()
    };
    let (mut old, mut new) = (changed(0), changed(1));
    let (mut all, mut pairs) = (Vec::new(), Vec::new());
    // From the surest sign that a new test is an old one to the least.
    let signs: [fn(&Test, &Test) -> bool; 4] = [
        |a, b| a.file.path == b.file.path && a.part.name == b.part.name,
        |a, b| a.part.fingerprint == b.part.fingerprint,
        |a, b| a.name() == b.name(),
        |a, b| strsim::sorensen_dice(&a.text, &b.text) >= MIN_LIKENESS,
    ];
    for (is_heir, most) in signs.into_iter().zip([usize::MAX, usize::MAX, usize::MAX, MAX_COMPARED])
    {
        old.retain(|was| {
            let heir = new.iter().take(most).position(|it| is_heir(was, it));
            pairs.extend(heir.map(|at| (*was, new.remove(at))));
            heir.is_none()
        });
    }
    for (was, now) in pairs {
        let leaves_early =
            RETURNS.captures(&now.text).count() > RETURNS.captures(&was.text).count();
        if (leaves_early || now.assertions() < was.assertions()) && !SKIPS.is_in(&now.text) {
            all.push(now.file.flag(FlagKind::TestWeakened, now.part.lines[0], now.name()));
        }
    }
    all.extend(unlisted(files));
    for (file, [before, after]) in files.iter().zip(&sides) {
        let skipped = skips(file, before, after, &new);
        // One that is skipped by another call is no symbol any more.
        let is_gone = |it: &&&Test| {
            it.file.path == file.path
                && (skipped.is_empty()
                    || !it.part.is_test_call
                    || !file.texts[1].contains(it.part.name.rsplit('.').next().unwrap_or_default()))
        };
        let removed = old.iter().filter(is_gone);
        all.extend(removed.map(|it| Flag {
            side: Side::Old,
            ..file.flag(FlagKind::TestRemoved, it.part.lines[0], it.name())
        }));
        all.extend(skipped);
    }
    all
}

/// Tests that are lost with their file's name, or that are known by their first line alone.
fn unlisted(files: &[ChangedFile]) -> Vec<Flag> {
    let (mut all, is_test) = (Vec::new(), |it: &(u32, &str)| UNLISTED.is_in(it.1));
    let mut added = files.iter().flat_map(ChangedFile::added).filter(is_test).count();
    for file in files {
        let old = file
            .old_path
            .as_ref()
            .filter(|it| is_named_as_tests(it) && !is_named_as_tests(&file.path));
        all.extend(old.map(|it| file.flag(FlagKind::TestRemoved, 0, &it.to_string())));
        for (line, text) in
            file.removed().into_iter().filter(is_test).filter(|_| syntax::is_code(&file.path))
        {
            match added.checked_sub(1) {
                Some(left) => added = left,
                None => all.push(Flag {
                    side: Side::Old,
                    ..file.flag(FlagKind::TestRemoved, line, title(text))
                }),
            }
        }
    }
    all
}

fn title(line: &str) -> &str {
    TITLE.captures(line).last().and_then(|it| it.get(1)).map_or(line.trim(), |it| it.as_str())
}

/// The added lines that switch off a test which ran before. A `fresh` test never did.
fn skips(file: &ChangedFile, before: &[Test], after: &[Test], fresh: &[&Test]) -> Vec<Flag> {
    let count = |text: &str| SKIPS.captures(text).count();
    if before.is_empty() {
        return Vec::new();
    }
    let has_more = count(&file.texts[1]) > count(&file.texts[0]);
    let ran = |name: &str| before.iter().any(|it| it.name() == name && !SKIPS.is_in(&it.text));
    let marks = file.added().into_iter().filter(|(_, text)| SKIPS.is_in(text));
    let flags = marks.filter_map(|(line, text)| {
        let test = after.iter().rfind(|it| (it.part.lines[0]..=it.part.lines[1]).contains(&line));
        let is_fresh = test.is_some_and(|test| fresh.iter().any(|it| std::ptr::eq(*it, test)));
        let name = test.map_or(title(text), Test::name);
        (!is_fresh && (has_more || ran(name))).then(|| file.flag(FlagKind::TestSkipped, line, name))
    });
    flags.collect()
}
