//! Input that the program has not read yet. Nobody but the thread that writes it ever waits for that.

use std::collections::VecDeque;
use std::io::Write;

use model::{Error, ErrorCode, Result};
use parking_lot::{Condvar, Mutex};

use crate::screen::PASTE_END;

const MAX_BYTES: usize = 16 << 20;
/// The size of one write. It is small, since what is being written can no longer be taken back.
const PIECE: usize = 512;

#[derive(Default)]
pub(crate) struct Typeahead {
    queue: Mutex<Queue>,
    filled: Condvar,
}

#[derive(Default)]
struct Queue {
    bytes: VecDeque<u8>,
    closed: bool,
}

impl Typeahead {
    /// Queues all of `bytes`, or none.
    pub(crate) fn push(&self, bytes: &[u8]) -> Result<()> {
        if bytes.len() > MAX_BYTES {
            return Err(Error::new(
                ErrorCode::TooLarge,
                "That is over 16 MiB, so none of it was typed.",
            )
            .hint("Save it as a file, and give the program that."));
        }
        let mut queue = self.queue.lock();
        if queue.bytes.len() + bytes.len() > MAX_BYTES {
            return Err(Error::new(
                ErrorCode::Busy,
                "The program has not read what was typed before.",
            )
            .hint("Wait for it, or press Ctrl+C to drop that."));
        }
        if !bytes.is_empty() {
            queue.bytes.extend(bytes);
            self.filled.notify_one();
        }
        Ok(())
    }

    /// Drops a long paste that still waits, and calls `also` before anything more is written.
    pub(crate) fn drop_backlog(&self, also: impl FnOnce()) {
        let mut queue = self.queue.lock();
        if queue.bytes.len() <= PIECE {
            return;
        }
        let end = PASTE_END.as_bytes();
        let bracketed = queue.bytes.make_contiguous().windows(end.len()).rev().any(|it| it == end);
        // Without its end, the program would take all later keys as part of the paste.
        queue.bytes = if bracketed { end.to_vec().into() } else { VecDeque::new() };
        also();
    }

    pub(crate) fn close(&self) {
        *self.queue.lock() = Queue { bytes: VecDeque::new(), closed: true };
        self.filled.notify_one();
    }

    /// Writes the queue to the program. It blocks until the queue is closed.
    pub(crate) fn write_to(&self, mut program: impl Write) {
        loop {
            let mut queue = self.queue.lock();
            self.filled.wait_while(&mut queue, |queue| queue.bytes.is_empty() && !queue.closed);
            if queue.closed {
                return;
            }
            let length = queue.bytes.len().min(PIECE);
            let piece: Vec<u8> = queue.bytes.drain(..length).collect();
            if queue.bytes.is_empty() {
                queue.bytes.shrink_to(PIECE);
            }
            drop(queue);
            // It fails only when no program is left to read.
            let _ = program.write_all(&piece);
        }
    }
}
