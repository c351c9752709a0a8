//! The reply that is streaming in, sent to clients as changed Markdown blocks.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use model::{ChatId, Node};
use parking_lot::Mutex;
use protocol::{Activity, Draft, Event, Topic};
use providers::Progress;
use tokio::sync::Notify;

use crate::core::{Bus, blocking};

const FRAME: Duration = Duration::from_millis(33);
const THINKING_TAIL_BYTES: usize = 400;

#[derive(Default)]
pub(super) struct Drafting {
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    text: String,
    thinking: String,
    activity: Option<Activity>,
    /// What clients have.
    shown: Draft,
    /// Rises with each logged reply, so that a parse still under way is not shown after it.
    generation: u64,
}

impl Drafting {
    pub(super) fn shown(&self) -> Draft {
        // Nothing is parsed while nobody listens, so a new listener may be behind.
        self.changed.notify_one();
        self.state.lock().shown.clone()
    }

    pub(super) fn clear(&self) {
        let mut state = self.state.lock();
        *state = State { generation: state.generation + 1, ..State::default() };
    }

    pub(super) fn begin(&self, activity: Activity) {
        self.state.lock().activity = Some(activity);
        self.changed.notify_one();
    }

    pub(super) fn take(&self, progress: Progress<'_>) {
        let mut state = self.state.lock();
        state.activity = match progress {
            Progress::Text(text) => {
                state.text.push_str(text);
                None
            }
            Progress::Thinking(text) => {
                let thinking = &mut state.thinking;
                thinking.push_str(text);
                let excess = thinking.len().saturating_sub(THINKING_TAIL_BYTES);
                thinking.drain(..thinking.floor_char_boundary(excess));
                Some(Activity::Thinking { tail: thinking.clone() })
            }
            Progress::Calling { tool } => Some(Activity::Calling { tool: tool.to_owned() }),
            Progress::Retrying { attempt, until, cause } => {
                state.text.clear();
                state.thinking.clear();
                Some(Activity::Retrying { attempt, until, cause: cause.clone() })
            }
        };
        self.changed.notify_one();
    }

    /// Publishes the first change at once and later ones in frames, for as long as it is polled.
    pub(super) async fn paint(&self, chat: &ChatId, bus: &Bus) -> Infallible {
        loop {
            self.changed.notified().await;
            let began = Instant::now();
            if bus.has_subscribers(&Topic::Chat { chat: chat.clone() }) {
                let (text, generation) = {
                    let state = self.state.lock();
                    (state.text.clone(), state.generation)
                };
                if let Ok(blocks) = blocking(move || Ok(syntax::answer(&text))).await {
                    self.publish(chat, bus, generation, blocks);
                }
            }
            // A long reply is parsed less often, so that it never takes more than a share of a core.
            tokio::time::sleep(FRAME.max(began.elapsed() * 4)).await;
        }
    }

    fn publish(&self, chat: &ChatId, bus: &Bus, generation: u64, blocks: Vec<Node>) {
        let mut state = self.state.lock();
        let draft = Draft { blocks, activity: state.activity.clone() };
        if generation != state.generation || draft == state.shown {
            return;
        }
        let same = draft.blocks.iter().zip(&state.shown.blocks);
        let keep = same.take_while(|(new, old)| new == old).count();
        bus.publish(Event::Draft {
            chat: chat.clone(),
            keep: keep as u32,
            blocks: draft.blocks[keep..].to_vec(),
            activity: draft.activity.clone(),
        });
        state.shown = draft;
    }
}
