use model::TerminalInput;

use crate::{showing, whole};

#[test]
fn queries_are_answered_in_order() {
    let mut screen = showing(20, 5, "ab");
    let mut colours = vec!["#000000".to_owned(); 18];
    colours[17] = "#ffeedd".to_owned();
    screen.input(TerminalInput::Theme { colours });

    let answers = screen.feed(b"\x1b[6n\x1b]11;?\x07\x1b[18t\x1b[c");
    assert_eq!(answers, b"\x1b[1;3R\x1b]11;rgb:ffff/eeee/dddd\x07\x1b[8;5;20t\x1b[?6c");
}

#[test]
fn a_program_gets_neither_the_clipboard_nor_its_title_back() {
    let mut screen = showing(20, 5, "\x1b]2;rm -rf\x07\x1b]52;c;aGk=\x07\x07");
    assert_eq!(screen.feed(b"\x1b]52;c;?\x07\x1b[21t"), b"");
    assert_eq!((screen.title(), screen.bells()), (Some("rm -rf"), 1));
}

#[test]
fn a_synchronized_update_shows_whole_or_at_its_deadline() {
    let mut screen = showing(20, 1, "old\x1b[?2026h\rne");
    assert_eq!(screen.lines(false), ["old"]);
    screen.feed(b"w\x1b[?2026l");
    assert_eq!((screen.lines(false), screen.update_deadline()), (vec!["new".into()], None));

    screen.feed(b"\x1b[?2026h!");
    assert!(screen.update_deadline().is_some());
    screen.end_update();
    assert_eq!(screen.lines(false), ["new!"]);
}

#[test]
fn where_reads_are_split_makes_no_difference() {
    let printed = "éaé世b😀\x1b[31mé\x1b]2;标题\x1b\\e\u{301}xé".as_bytes();
    let mut expected = showing(30, 1, str::from_utf8(printed).unwrap());
    for first in 0..printed.len() {
        for second in first..printed.len() {
            let mut screen = showing(30, 1, "");
            for part in [&printed[..first], &printed[first..second], &printed[second..]] {
                screen.feed(part);
            }
            assert_eq!(whole(&mut screen), whole(&mut expected), "split at {first} and {second}");
            assert_eq!(screen.title(), Some("标题"));
        }
    }
}

#[test]
fn an_endless_sequence_is_cut_off_and_ends_with_its_line() {
    for start in ["\x1b]2;", "\x1bP", "\x1b_", "\x1b\r]8;;"] {
        let mut screen = showing(20, 1, start);
        (0..100).for_each(|_| drop(screen.feed(&[b'x'; 4096])));
        screen.feed(b"\nprompt");
        assert_eq!(screen.lines(false), ["prompt"], "{start:?}");
        assert!(screen.title().unwrap_or_default().len() <= 256);
        assert_eq!(whole(&mut screen).changed[0].runs[0].styles, None);
    }
}

#[test]
fn combining_marks_and_scrollback_are_bounded() {
    let screen = showing(20, 1, "世\u{301}\x1b[65535b");
    assert_eq!(screen.lines(false)[0].chars().count(), 17);

    let lines: String = (1..=10_500).map(|number| format!("{number}\r\n")).collect();
    let lines = showing(20, 2, &lines).lines(true);
    assert_eq!((lines.len(), &*lines[0]), (10_002, "500"));
}

#[test]
fn resizing_reflows() {
    let mut screen = showing(6, 4, "one two 世界\r\n$");
    screen.input(TerminalInput::Resize { cols: 20, rows: 4 });
    assert_eq!(screen.lines(true)[..2], ["one two 世界", "$"]);
    screen.input(TerminalInput::Resize { cols: 9, rows: 4 });
    assert_eq!(screen.lines(true)[..3], ["one two", "世界", "$"]);
}

#[test]
fn a_transcript_draws_the_same_at_another_width_and_asks_nothing() {
    let printed = "\x1b[1;32mgreen and long\x1b[m 世界\x1b[c\r\n\r\n\x1b[48;2;9;8;7mx\x1b[m\r\n";
    let transcript = showing(8, 3, printed).transcript().unwrap();

    let mut again = showing(30, 5, "");
    assert_eq!(again.feed(transcript.as_bytes()), b"");
    assert_eq!(whole(&mut again), whole(&mut showing(30, 5, printed)));
    assert_eq!(showing(8, 3, "a\x1b[?1049h").transcript(), None);
}
