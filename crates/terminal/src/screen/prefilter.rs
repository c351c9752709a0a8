//! Prepares bytes for the parser, which would buffer an endless string whole, and which loses the
//! character after one that was split across reads.

use std::borrow::Cow;

const MAX_STRING_BYTES: usize = 8192;
const BELL: u8 = 0x07;
const CANCEL: u8 = 0x18;
const SUBSTITUTE: u8 = 0x1a;
const ESCAPE: u8 = 0x1b;

#[derive(Default)]
pub(super) struct Prefilter {
    state: State,
    /// The start of a character whose rest is yet to come.
    held: Vec<u8>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Outside,
    AfterEscape,
    /// This far into an OSC, DCS, SOS, PM or APC.
    InString(usize),
}

impl Prefilter {
    pub(super) fn pass<'a>(&mut self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        let plain = self.state == State::Outside && self.held.is_empty();
        if plain && !bytes.contains(&ESCAPE) && unfinished(bytes) == 0 {
            return bytes.into();
        }
        let mut passed = std::mem::take(&mut self.held);
        passed.extend(bytes.iter().filter_map(|&byte| self.step(byte)));
        self.held = passed.split_off(passed.len() - unfinished(&passed));
        passed.into()
    }

    fn step(&mut self, byte: u8) -> Option<u8> {
        self.state = match (self.state, byte) {
            (_, ESCAPE) => State::AfterEscape,
            (_, CANCEL | SUBSTITUTE) | (State::InString(_), BELL) => State::Outside,
            (State::AfterEscape, b']' | b'P' | b'X' | b'^' | b'_') => State::InString(0),
            (State::AfterEscape, ..0x20 | 0x7f..) => State::AfterEscape,
            // Otherwise a string that never ends would swallow the prompt as well.
            (State::InString(MAX_STRING_BYTES), b'\n') => {
                self.state = State::Outside;
                return Some(CANCEL);
            }
            (State::InString(MAX_STRING_BYTES), _) => return None,
            (State::InString(length), _) => State::InString(length + 1),
            (State::Outside | State::AfterEscape, _) => State::Outside,
        };
        Some(byte)
    }
}

/// How many bytes at the end are the start of a character.
fn unfinished(bytes: &[u8]) -> usize {
    let begins = |length: &usize| {
        let tail = str::from_utf8(&bytes[bytes.len() - length..]);
        tail.is_err_and(|why| why.valid_up_to() == 0 && why.error_len().is_none())
    };
    (1..=bytes.len().min(3)).find(begins).unwrap_or(0)
}
