//! Frames for one session. The next is made only once the last is painted, so none ever queue.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use model::TerminalId;
use parking_lot::Mutex;
use protocol::Event;
use terminal::{Painter, Terminal};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::task::AbortOnDropHandle;

use super::{OpenTab, Terminals};
use crate::core::{Listener, blocking};

const FRAME: Duration = Duration::from_micros(16_667);
/// The output between two frames that counts as a flood. Nobody can read one, and painting it at
/// the full rate takes the cores from its program and from the rest of the window.
const FLOOD_BYTES: u64 = 32 << 10;
const FLOOD_FRAME: Duration = Duration::from_millis(250);
/// The pause in output that ends a flood.
const FLOOD_END_PAUSE: Duration = Duration::from_millis(10);

/// The terminals that one session has on screen.
#[derive(Default)]
pub(crate) struct TerminalViews(Mutex<HashMap<TerminalId, View>>);

struct View {
    painted: watch::Sender<u32>,
    _sending: AbortOnDropHandle<()>,
}

impl TerminalViews {
    pub(crate) fn hide(&self, id: &TerminalId) {
        self.0.lock().remove(id);
    }

    pub(crate) fn painted(&self, id: &TerminalId, number: u32) {
        if let Some(view) = self.0.lock().get(id) {
            view.painted.send_replace(number);
        }
    }
}

impl Terminals {
    /// Starts to send a terminal's frames to one session.
    pub(crate) fn show(
        self: &Arc<Self>,
        id: &TerminalId,
        tab: OpenTab,
        views: &TerminalViews,
        to: &Arc<Listener>,
    ) {
        let terminal = tab.0.terminal.clone();
        let (painted, acknowledged) = watch::channel(0);
        let frames = send(self.clone(), to.clone(), id.clone(), terminal, acknowledged);
        let _sending = AbortOnDropHandle::new(tokio::spawn(frames));
        views.0.lock().insert(id.clone(), View { painted, _sending });
    }
}

async fn send(
    terminals: Arc<Terminals>,
    to: Arc<Listener>,
    id: TerminalId,
    terminal: Arc<Terminal>,
    mut painted: watch::Receiver<u32>,
) {
    let (mut changes, mut painter) = (terminal.changes(), Painter::default());
    changes.mark_changed();
    let mut shown = *changes.borrow();
    while changes.changed().await.is_ok() {
        if *changes.borrow() - shown > FLOOD_BYTES {
            until_lull(&changes).await;
        }
        shown = *changes.borrow_and_update();
        let (began, terminal) = (Instant::now(), terminal.clone());
        let paint = blocking(move || Ok((terminal.look(|screen| painter.next(screen)), painter)));
        let Ok((frame, kept)) = paint.await else { return };
        painter = kept;
        // A key that changes nothing by itself must not hold up its echo for a whole frame.
        let mut pause = FRAME / 8;
        if let Some(frame) = frame {
            let number = terminals.frames.fetch_add(1, Ordering::Relaxed).wrapping_add(1);
            terminals.core.bus.send(&to, Event::Frame { terminal: id.clone(), number, frame });
            if painted.wait_for(|painted| *painted == number).await.is_err() {
                return;
            }
            pause = FRAME;
        }
        sleep_until(began + pause).await;
    }
}

async fn until_lull(printed: &watch::Receiver<u64>) {
    let latest = Instant::now() + FLOOD_FRAME;
    while Instant::now() < latest {
        let before = *printed.borrow();
        sleep(FLOOD_END_PAUSE).await;
        if *printed.borrow() == before {
            return;
        }
    }
}
