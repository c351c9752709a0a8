//! Deduplicates calls. A client that loses its connection cannot know which calls arrived, so it
//! sends them again.

use std::collections::VecDeque;
use std::sync::Arc;

use model::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use serde_json::value::RawValue;
use tokio::sync::OnceCell;

use crate::frames::Call;

const MAX_SENDERS: usize = 64;
const MAX_CALLS: usize = 256;
const MAX_ANSWER_BYTES: usize = 32 << 10;
const MAX_SENDER_BYTES: usize = 64;

type Answer = Result<Box<RawValue>>;
type Slot = Arc<OnceCell<Answer>>;

/// Each sender's recent calls and their answers. Each sender has its own room, so that a busy
/// client cannot push out the calls of an absent one. The one that called last is at the back.
#[derive(Default)]
pub(crate) struct CallCache(Mutex<VecDeque<Sender>>);

struct Sender {
    name: String,
    calls: VecDeque<(u64, Slot)>,
}

impl CallCache {
    /// Does `work`, unless this call has come before. Then it gets that one's answer.
    pub(crate) async fn once(&self, call: &Call, work: impl Future<Output = Answer>) -> Answer {
        let Some(sender) = &call.sender else { return work.await };
        if sender.len() > MAX_SENDER_BYTES {
            return Err(Error::invalid("The sender is over 64 bytes long.").hint("Use a UUID."));
        }
        let slot = self.slot(sender, call.id);
        let mut first_hand = None;
        let kept = slot.get_or_init(|| async { to_keep(first_hand.insert(work.await)) }).await;
        first_hand.unwrap_or_else(|| kept.clone())
    }

    fn slot(&self, name: &str, id: u64) -> Slot {
        let mut senders = self.0.lock();
        let known = senders.iter().position(|sender| sender.name == name);
        let mut sender = known
            .and_then(|at| senders.remove(at))
            .unwrap_or_else(|| Sender { name: name.to_owned(), calls: VecDeque::new() });
        let slot = sender.slot(id);
        if senders.len() >= MAX_SENDERS {
            senders.pop_front();
        }
        senders.push_back(sender);
        slot
    }
}

impl Sender {
    fn slot(&mut self, id: u64) -> Slot {
        if let Some((_, slot)) = self.calls.iter().find(|(known, _)| *known == id) {
            return slot.clone();
        }
        // A call that still runs, such as a landing, keeps its place.
        if self.calls.len() >= MAX_CALLS
            && let Some(oldest) = self.calls.iter().position(|(_, slot)| slot.initialized())
        {
            self.calls.remove(oldest);
        }
        let slot = Slot::default();
        self.calls.push_back((id, slot.clone()));
        slot
    }
}

fn to_keep(answer: &Answer) -> Answer {
    match answer {
        Ok(result) if result.get().len() > MAX_ANSWER_BYTES => Err(Error::new(
            ErrorCode::TooLarge,
            "That was done, but its answer was lost with the connection.",
        )
        .hint("Look at how things stand before you try again.")),
        _ => answer.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::value::to_raw_value;

    use super::*;

    fn call(sender: &str, id: u64) -> Call {
        Call { id, method: "chat.send".into(), params: None, sender: Some(sender.into()) }
    }

    async fn answer(call_cache: &CallCache, call: Call, text: &str) -> Result<String> {
        let answer = call_cache.once(&call, async { Ok(to_raw_value(text).unwrap()) }).await?;
        Ok(serde_json::from_str(answer.get()).unwrap())
    }

    #[tokio::test]
    async fn a_busy_sender_pushes_out_neither_anothers_call_nor_its_own_running_one() {
        let call_cache = CallCache::default();
        let (finish, finished) = tokio::sync::oneshot::channel();
        let landing = call("desk", 0);
        let mut running = Box::pin(call_cache.once(&landing, async { finished.await.unwrap() }));
        assert!(futures::poll!(&mut running).is_pending());
        answer(&call_cache, call("phone", 1), "first").await.unwrap();

        for id in 1..3 * MAX_CALLS as u64 {
            answer(&call_cache, call("desk", id), "typed").await.unwrap();
        }
        finish.send(Ok(to_raw_value("landed").unwrap())).unwrap();
        let (again, _) = tokio::join!(answer(&call_cache, call("desk", 0), "twice"), running);

        assert_eq!(again.unwrap(), "landed");
        assert_eq!(answer(&call_cache, call("phone", 1), "twice").await.unwrap(), "first");
    }

    #[tokio::test]
    async fn an_answer_too_large_to_keep_still_stops_a_second_run() {
        let (call_cache, large) = (CallCache::default(), "x".repeat(MAX_ANSWER_BYTES));

        assert_eq!(answer(&call_cache, call("desk", 1), &large).await.unwrap(), large);
        let again = answer(&call_cache, call("desk", 1), "twice").await;

        assert_eq!(again.unwrap_err().code, ErrorCode::TooLarge);
    }
}
