use model::{CellStyle, CursorShape, FindStep, MouseButton, StyledRun, TerminalInput};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use signalbox_terminal::Painter;

use crate::{at, showing, whole};

#[derive(Clone, Debug)]
enum Step {
    Print(Vec<u8>),
    Do(TerminalInput),
    Find,
    Paint,
}

fn step() -> impl Strategy<Value = Step> {
    let printed = prop_oneof![
        "[a-c 世é😀\u{301}\t\r\n\x08]{1,40}",
        "\x1b\\[[0-9]{0,2}(;[0-9]{1,2})?[A-HJ-MPSTXZ@bdmr]",
        "\x1b\\[\\?(6|7|25|47|1049|1002|2026)[hl]",
        "\x1b(\\[4[hl]|[78DMc]|\\[[34]8;5;[0-9]{1,2}m|\\]8;;(http://a)?\x07)",
    ];
    let point = || (-2f32..30.0, -2f32..10.0).prop_map(|(x, y)| at(x, y));
    let input = prop_oneof![
        (0u16..24, 0u16..8).prop_map(|(cols, rows)| TerminalInput::Resize { cols, rows }),
        (0u32..9).prop_map(|scrolled| TerminalInput::ScrollTo { scrolled }),
        (point(), 1u32..4).prop_map(|(at, clicks)| TerminalInput::Press {
            at,
            button: MouseButton::Left,
            clicks
        }),
        point().prop_map(|at| TerminalInput::Move { at }),
        Just(TerminalInput::Clear),
    ];
    prop_oneof![
        12 => printed.prop_map(|text| Step::Print(text.into())),
        2 => prop::collection::vec(any::<u8>(), 1..60).prop_map(Step::Print),
        4 => input.prop_map(Step::Do),
        1 => Just(Step::Find),
        4 => Just(Step::Paint),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn applying_the_frames_gives_the_grid(steps in prop::collection::vec(step(), 1..80)) {
        let (mut screen, mut painter) = (showing(12, 5, ""), Painter::default());
        let (mut rows, mut last): (Vec<Vec<StyledRun>>, _) = (Vec::new(), None);
        for step in steps.into_iter().chain([Step::Paint]) {
            match step {
                Step::Print(bytes) => drop(screen.feed(&bytes)),
                Step::Do(input) => drop(screen.input(input)),
                Step::Find => drop(screen.find("a", FindStep::Older).unwrap()),
                Step::Paint => {
                    if let Some(frame) = painter.next(&mut screen) {
                        rows.resize(frame.rows.into(), Vec::new());
                        frame.changed.iter().for_each(|it| rows[usize::from(it.row)] = it.runs.clone());
                        last = Some(frame);
                    }
                    let (mut fresh, last) = (whole(&mut screen), last.clone().unwrap());
                    let fresh_rows = std::mem::replace(&mut fresh.changed, last.changed.clone());
                    prop_assert_eq!(&rows, &fresh_rows.into_iter().map(|it| it.runs).collect::<Vec<_>>());
                    prop_assert_eq!(&last, &fresh);

                    let lines = screen.lines(true);
                    for (runs, line) in rows.iter().zip(&lines[(last.history - last.scrolled) as usize..]) {
                        let text: String = runs.iter().map(|run| run.text.as_str()).collect();
                        prop_assert_eq!(text.trim_end_matches(' '), line);
                        prop_assert!(runs.iter().map(|run| run.cells).sum::<u16>() <= last.cols);
                    }
                    screen.link_at(at(3.0, 1.0));
                    screen.selection();
                    screen.transcript();
                }
            }
        }
    }
}

#[test]
fn a_scrolled_view_stays_within_the_scrollback() {
    let mut screen = showing(10, 3, "1\r\n2\r\n3\r\n4");
    screen.input(TerminalInput::ScrollTo { scrolled: 1 });
    screen.feed(b"\x1b[2r\n\n\n\n\n");
    assert_eq!(whole(&mut screen).changed[0].runs[0].text, "1");
}

#[test]
fn deleting_half_of_a_wide_character_blanks_the_rest() {
    let mut screen = showing(10, 1, "世界\r\x1b[P");
    assert_eq!((screen.lines(false), whole(&mut screen).cursor.col), (vec![" 界".into()], 0));
}

#[test]
fn only_changed_rows_are_sent() {
    let (mut screen, mut painter) = (showing(10, 3, "one\r\ntwo"), Painter::default());
    assert_eq!(painter.next(&mut screen).unwrap().changed.len(), 3);
    assert_eq!(painter.next(&mut screen), None);

    screen.feed(b"!");
    let changed = painter.next(&mut screen).unwrap().changed;
    assert_eq!(
        changed.iter().map(|it| (it.row, &*it.runs[0].text)).collect::<Vec<_>>(),
        [(1, "two!")]
    );
}

#[test]
fn runs_carry_colours_styles_and_widths() {
    let printed =
        "\x1b[1;31mab\x1b[0;38;2;1;2;3;48;5;196mc\x1b[0;7md\x1b[0;4:3m世\x1b[me\u{301}😀\x1b[5 q";
    let frame = whole(&mut showing(20, 1, printed));

    let runs = frame.changed[0].runs.iter();
    let runs = runs
        .map(|it| (&*it.text, it.cells, it.ink.as_deref(), it.paper.as_deref(), it.styles.clone()));
    assert_eq!(
        runs.collect::<Vec<_>>(),
        [
            ("ab", 2, Some("red"), None, Some(vec![CellStyle::Bold])),
            ("c", 1, Some("#010203"), Some("#ff0000"), None),
            ("d", 1, Some("background"), Some("foreground"), None),
            ("世", 2, None, None, Some(vec![CellStyle::Curly])),
            ("e\u{301}", 1, None, None, None),
            ("😀", 2, None, None, None),
        ]
    );
    assert_eq!(
        (frame.cursor.col, frame.cursor.shape, frame.cursor.blinks),
        (9, CursorShape::Bar, true)
    );
}
