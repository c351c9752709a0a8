//! A server's log: what it printed, and what became of it. Secrets are hidden as each line comes
//! in.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::secrets::Secrets;

const MAX_LINES: usize = 500;
const SHOWN_BYTES: usize = 2_000;
/// How much of a line is read: more than is shown, so that a secret which straddles the cut is
/// still known whole.
const READ_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(crate) struct Log {
    lines: Mutex<VecDeque<String>>,
    pub(crate) secrets: Mutex<Secrets>,
    pub(crate) grown: Notify,
}

impl Log {
    /// One line of a server's output, made fit to show.
    pub(crate) fn cleaned(&self, line: &str) -> String {
        let line = self.secrets.lock().hide_all(&process::readable(line.as_bytes()));
        clipped(line.trim_end(), SHOWN_BYTES)
    }

    pub(crate) fn write(&self, line: &str) {
        let line = self.cleaned(line);
        let mut lines = self.lines.lock();
        if lines.len() == MAX_LINES {
            lines.pop_front();
        }
        lines.push_back(line);
        self.grown.notify_one();
    }

    /// Adds a line of Signalbox's own to the log.
    pub(crate) fn note(&self, sentence: &str) {
        self.write(&format!("{OWN}{sentence}"));
    }

    pub(crate) fn text(&self) -> String {
        Vec::from(self.lines.lock().clone()).join("\n")
    }

    /// The end of what the server has printed since the latest note.
    pub(crate) fn last_output(&self) -> String {
        let lines = self.lines.lock();
        let said = lines.iter().rev().take_while(|line| !line.starts_with(OWN));
        let mut last: Vec<_> = said.filter(|line| !line.is_empty()).take(12).collect();
        last.reverse();
        last.into_iter().map(|line| clipped(line, 300)).collect::<Vec<_>>().join("\n")
    }
}

const OWN: &str = "[Signalbox] ";

pub(crate) fn clipped(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(most)])
}

/// Splits one stream's bytes into lines of the log.
pub(crate) struct LogWriter {
    log: Arc<Log>,
    line: Vec<u8>,
    /// Whether to leave out lines that begin as JSON objects, which are protocol messages.
    skips_messages: bool,
    in_message: bool,
    /// Bytes of other lines since the last message.
    pub(crate) junk: usize,
}

impl LogWriter {
    pub(crate) fn of_errors(log: Arc<Log>) -> Self {
        Self { log, line: Vec::new(), skips_messages: false, in_message: false, junk: 0 }
    }

    pub(crate) fn of_output(log: Arc<Log>) -> Self {
        Self { log, line: Vec::new(), skips_messages: true, in_message: false, junk: 0 }
    }

    pub(crate) fn push(&mut self, bytes: &[u8]) {
        if self.in_message && !bytes.contains(&b'\n') {
            return;
        }
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.in_message |= self.skips_messages && self.line.is_empty() && piece[0] == b'{';
            if self.in_message {
                self.junk = 0;
            } else {
                self.junk += piece.len();
                self.line.extend(&piece[..piece.len().min(READ_BYTES - self.line.len())]);
            }
            if piece.ends_with(b"\n") {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        self.in_message = false;
        if !self.line.is_empty() {
            self.log.write(&String::from_utf8_lossy(&std::mem::take(&mut self.line)));
        }
    }
}

impl Drop for LogWriter {
    fn drop(&mut self) {
        self.end_line();
    }
}
