//! The bytes that xterm sends for a key or a paste.

use alacritty_terminal::term::TermMode;
use model::Modifiers;

pub(crate) const PASTE_END: &str = "\x1b[201~";

/// What a key sends. Empty for a key that means nothing to a program.
pub(super) fn key(key: &str, held: Modifiers, mode: TermMode) -> String {
    let modifier = 1 + u8::from(held.shift) + 2 * u8::from(held.alt) + 4 * u8::from(held.ctrl);
    let lettered = |letter: char, application: bool| match (modifier, application) {
        (1, true) => format!("\x1bO{letter}"),
        (1, false) => format!("\x1b[{letter}"),
        _ => format!("\x1b[1;{modifier}{letter}"),
    };
    let numbered = |number: u8| match modifier {
        1 => format!("\x1b[{number}~"),
        _ => format!("\x1b[{number};{modifier}~"),
    };
    let cursor = |letter| lettered(letter, mode.contains(TermMode::APP_CURSOR));
    let plain = |text: &str| format!("{}{text}", if held.alt { "\x1b" } else { "" });
    match key {
        "ArrowUp" => cursor('A'),
        "ArrowDown" => cursor('B'),
        "ArrowRight" => cursor('C'),
        "ArrowLeft" => cursor('D'),
        "Home" => cursor('H'),
        "End" => cursor('F'),
        "Insert" => numbered(2),
        "Delete" => numbered(3),
        "PageUp" => numbered(5),
        "PageDown" => numbered(6),
        "Tab" if held.shift => plain("\x1b[Z"),
        "Tab" => plain("\t"),
        "Enter" if mode.contains(TermMode::LINE_FEED_NEW_LINE) => plain("\r\n"),
        "Enter" => plain("\r"),
        "Escape" => plain("\x1b"),
        "Backspace" => plain(if held.ctrl { "\x08" } else { "\x7f" }),
        _ => match (key.parse::<char>(), key.strip_prefix('F').map(str::parse::<u8>)) {
            (Ok(c), _) if held.ctrl => plain(&control(c).to_string()),
            (Ok(_), _) => plain(key),
            (_, Some(Ok(number @ 1..=4))) => lettered(char::from(b'O' + number), true),
            (_, Some(Ok(number @ 5..=12))) => {
                numbered([15, 17, 18, 19, 20, 21, 23, 24][usize::from(number - 5)])
            }
            _ => String::new(),
        },
    }
}

fn control(c: char) -> char {
    match c {
        '@'..='_' | 'a'..='z' => char::from(c as u8 & 0x1f),
        ' ' | '2' => '\0',
        '3'..='7' => char::from(c as u8 - b'3' + 0x1b),
        '/' | '-' => '\x1f',
        '?' | '8' => '\x7f',
        other => other,
    }
}

/// What a paste sends. Control characters are left out: with them, pasted text could end the
/// brackets and run itself.
pub(super) fn paste(text: &str, mode: TermMode) -> String {
    let mut text = text.replace("\r\n", "\r").replace('\n', "\r");
    text.retain(|c| !c.is_control() || matches!(c, '\r' | '\t'));
    match mode.contains(TermMode::BRACKETED_PASTE) {
        true => format!("\x1b[200~{text}{PASTE_END}"),
        false => text,
    }
}
