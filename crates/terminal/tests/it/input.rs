use model::TerminalInput::{self, *};
use model::{FindStep, HighlightPurpose, Modifiers, MouseButton, Pointer};
use signalbox_terminal::{Screen, Target};

use crate::{at, showing, whole};

fn sent(screen: &mut Screen, inputs: impl IntoIterator<Item = TerminalInput>) -> String {
    String::from_utf8(inputs.into_iter().flat_map(|it| screen.input(it)).collect()).unwrap()
}

/// As in `ctrl+alt+c`.
fn key(chord: &str) -> TerminalInput {
    let [shift, alt, ctrl] = ["shift+", "alt+", "ctrl+"].map(|name| chord.contains(name));
    Key { key: chord.rsplit('+').next().unwrap().to_owned(), held: Modifiers { shift, alt, ctrl } }
}

fn drag(from: Pointer, to: Pointer, clicks: u32) -> [TerminalInput; 3] {
    [Press { at: from, button: MouseButton::Left, clicks }, Move { at: to }, Release { at: to }]
}

#[test]
fn input_follows_the_modes() {
    let paste = || Paste { text: "a\r\nb\n\x1b[201~\x03".to_owned() };
    let wheel = || Wheel { at: at(0.0, 0.0), lines: -2 };
    for (modes, input, expected) in [
        ("", key("ArrowUp"), "\x1b[A"),
        ("\x1b[?1h", key("ArrowUp"), "\x1bOA"),
        ("\x1b[?1h", key("ctrl+ArrowLeft"), "\x1b[1;5D"),
        ("", key("ctrl+c"), "\x03"),
        ("", key("ctrl+ "), "\0"),
        ("", key("ctrl+6"), "\x1e"),
        ("", key("ctrl+alt+w"), "\x1b\x17"),
        ("", key("alt+shift+F"), "\x1bF"),
        ("", key("F1"), "\x1bOP"),
        ("", key("shift+F12"), "\x1b[24;2~"),
        ("", key("shift+Tab"), "\x1b[Z"),
        ("", key("CapsLock"), ""),
        ("", key("shift+PageUp"), ""),
        ("\x1b[?1049h", key("shift+PageUp"), "\x1b[5;2~"),
        ("", paste(), "a\rb\r[201~"),
        ("\x1b[?2004h", paste(), "\x1b[200~a\rb\r[201~\x1b[201~"),
        ("", Focus { focused: true }, ""),
        ("\x1b[?1004h", Focus { focused: false }, "\x1b[O"),
        ("", wheel(), ""),
        ("\x1b[?1049h", wheel(), "\x1b[A\x1b[A"),
        ("\x1b[?1000;1006h", wheel(), "\x1b[<64;1;1M"),
        ("\x1b[?1003;1006h", Move { at: at(2.0, 1.0) }, "\x1b[<35;3;2M"),
    ] {
        assert_eq!(
            sent(&mut showing(20, 5, modes), [input.clone()]),
            expected,
            "{modes:?} {input:?}"
        );
    }
}

#[test]
fn the_mouse_is_reported_as_asked_unless_shift_is_held() {
    let (from, to) = (at(0.2, 0.5), at(4.9, 1.5));
    for (modes, expected) in [
        ("\x1b[?1000h", "\x1b[M !!\x1b[M#%\""),
        ("\x1b[?1002;1006h", "\x1b[<0;1;1M\x1b[<32;5;2M\x1b[<0;5;2m"),
    ] {
        let mut screen = showing(20, 5, &format!("{modes}first\r\nsecond"));
        assert_eq!(sent(&mut screen, drag(from, to, 1)), expected);
        assert_eq!(screen.selection(), None);

        let shifted = Pointer { held: Modifiers { shift: true, ..Default::default() }, ..from };
        assert_eq!(sent(&mut screen, drag(shifted, to, 1)), "");
        assert_eq!(screen.selection().unwrap(), "first\nsecon");
    }
}

#[test]
fn a_selection_is_of_characters_words_or_lines_and_follows_its_text() {
    let mut screen = showing(10, 3, "say src/a.rs 世界\r\n");
    let mut select = |from, to, clicks| {
        sent(&mut screen, drag(from, to, clicks));
        screen.selection().unwrap()
    };
    assert_eq!(select(at(1.0, 0.0), at(4.9, 1.0), 1), "ay src/a.rs 世");
    assert_eq!(select(at(1.0, 0.0), at(1.0, 0.0), 3), "say src/a.rs 世界\n");
    assert_eq!(select(at(5.0, 0.0), at(5.0, 0.0), 2), "src/a.rs");

    screen.feed(b"\n\n\n\n");
    assert_eq!(screen.selection().unwrap(), "src/a.rs");
    sent(&mut screen, [key("shift+Home"), Text { text: "x".into() }]);
    assert_eq!((screen.selection(), whole(&mut screen).scrolled), (None, 0));
}

#[test]
fn a_selection_can_end_where_a_wide_character_did_not_fit() {
    let mut screen = showing(4, 2, "abc世");
    sent(&mut screen, drag(at(0.0, 0.0), at(3.9, 0.0), 1));
    assert_eq!(screen.selection().unwrap(), "abc");
}

#[test]
fn find_steps_through_the_scrollback_and_goes_round() {
    let mut screen = showing(10, 2, "A.b one\r\naxb\r\nwrapped a.b\r\n\r\n世界 a.b");
    let mut find = |query, step| {
        let found = screen.find(query, step).unwrap();
        (found.current, found.count, whole(&mut screen).scrolled)
    };
    assert_eq!(find("a.b", FindStep::Stay), (3, 3, 0));
    assert_eq!(find("a.b", FindStep::Older), (2, 3, 2));
    assert_eq!(find("a.b", FindStep::Older), (1, 3, 4));
    assert_eq!(find("A.b", FindStep::Stay), (1, 1, 4));
    assert_eq!(find("世界", FindStep::Newer), (1, 1, 0));

    let marks = whole(&mut screen).highlights.into_iter().map(|it| (it.purpose, it.row, it.cells));
    assert_eq!(
        marks.collect::<Vec<_>>(),
        [(HighlightPurpose::Match, 1, 4), (HighlightPurpose::Selection, 1, 4)]
    );
}

#[test]
fn clearing_keeps_the_line_being_typed() {
    let mut screen = showing(6, 4, "1\r\n2\r\n3\r\n4\r\n$ a long");
    screen.input(Clear);
    screen.feed(b"!");
    assert_eq!(screen.lines(true), ["$ a lo", "ng!", "", ""]);
}

#[test]
fn links_are_found_under_the_pointer() {
    let url = |url: &str| Some(Target::Url(url.to_owned()));
    let file = |path: &str, line| Some(Target::File { path: path.into(), line });
    for (printed, expected) in [
        ("(see http://localhost:5173/a?b=c).", url("http://localhost:5173/a?b=c")),
        ("\x1b]8;;https://example.com/\x07the manual\x1b]8;;\x07", url("https://example.com/")),
        ("\x1b]8;;javascript:alert(1)\x07the manual\x1b]8;;\x07", None),
        (" --> src/main.rs:12:5", file("src/main.rs", Some(12))),
        ("src/购物车.ts(3,7): error", file("src/购物车.ts", Some(3))),
        ("File \"my app.py\", line 9, in x", file("my app.py", Some(9))),
        ("Read docs/a.md.", file("docs/a.md", None)),
        #[cfg(unix)]
        ("at file:///app/a%20b.js:4:2", file("/app/a b.js", Some(4))),
        #[cfg(unix)]
        ("\x1b]8;;file://box/app/a.js\x07the file\x1b]8;;\x07", file("/app/a.js", None)),
        ("short", None),
    ] {
        let link = showing(12, 4, printed).link_at(at(7.5, 0.5));
        assert_eq!(link.map(|it| it.target), expected, "{printed}");
    }
}
