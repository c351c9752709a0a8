//! Carries events to the sessions that subscribed to them.

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use protocol::{Event, Notice, Topic};
use tokio::sync::mpsc;

/// How many notices a session may fall behind before it gets a reset.
const BACKLOG: usize = 2048;

pub type Notices = mpsc::Receiver<Arc<Notice>>;

#[derive(Default)]
pub(crate) struct Bus(Mutex<Listeners>);

#[derive(Default)]
struct Listeners {
    seq: u64,
    all: Vec<Weak<Listener>>,
}

/// One session's end of the bus.
pub(crate) struct Listener {
    topics: Mutex<HashSet<Topic>>,
    queue: mpsc::Sender<Arc<Notice>>,
}

impl Bus {
    pub(crate) fn listen(&self) -> (Arc<Listener>, Notices) {
        let (queue, notices) = mpsc::channel(BACKLOG);
        let listener = Arc::new(Listener { topics: Mutex::default(), queue });
        let mut listeners = self.0.lock();
        listeners.all.retain(|listener| listener.strong_count() > 0);
        listeners.all.push(Arc::downgrade(&listener));
        (listener, notices)
    }

    /// Subscribes to a topic, and returns the latest sequence number. Read the topic's state after
    /// this, never before: an event may then be both in the state and in a notice, but never in
    /// neither.
    pub(crate) fn subscribe(&self, listener: &Listener, topic: Topic) -> u64 {
        let listeners = self.0.lock();
        listener.topics.lock().insert(topic);
        listeners.seq
    }

    pub(crate) fn has_subscribers(&self, topic: &Topic) -> bool {
        let listeners = self.0.lock();
        listeners.all.iter().filter_map(Weak::upgrade).any(|one| one.topics.lock().contains(topic))
    }

    pub(crate) fn publish(&self, event: Event) {
        self.publish_to(event, |_| true);
    }

    /// Publishes an event to every session but the one that caused it.
    pub(crate) fn publish_from(&self, source: &Listener, event: Event) {
        self.publish_to(event, |listener| !std::ptr::eq(listener, source));
    }

    fn publish_to(&self, event: Event, hears: impl Fn(&Listener) -> bool) {
        let Some(topic) = event.topic() else { return };
        let mut listeners = self.0.lock();
        listeners.seq += 1;
        let notice = Arc::new(Notice { seq: listeners.seq, event });
        for listener in listeners.all.iter().filter_map(Weak::upgrade).filter(|it| hears(it)) {
            listener.offer(&topic, &notice);
        }
    }

    /// Sends an event that is made for one session.
    pub(crate) fn send(&self, listener: &Listener, event: Event) {
        let Some(topic) = event.topic() else { return };
        let mut listeners = self.0.lock();
        listeners.seq += 1;
        listener.offer(&topic, &Arc::new(Notice { seq: listeners.seq, event }));
    }
}

impl Listener {
    pub(crate) fn unsubscribe(&self, topic: &Topic) {
        self.topics.lock().remove(topic);
    }

    fn offer(&self, topic: &Topic, notice: &Arc<Notice>) {
        let mut topics = self.topics.lock();
        if !topics.contains(topic) {
            return;
        }
        // The queue's last place is kept for the reset, so a full queue already ends in one.
        let notice = if self.queue.capacity() > 1 {
            notice.clone()
        } else {
            topics.clear();
            Arc::new(Notice { seq: notice.seq, event: Event::Reset })
        };
        self.queue.try_send(notice).ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_listener_gets_a_reset_and_holds_up_nobody() {
        let bus = Bus::default();
        let (slow, mut backlog) = bus.listen();
        let (quick, mut notices) = bus.listen();
        bus.subscribe(&slow, Topic::Overview);
        bus.subscribe(&quick, Topic::Overview);

        for seq in 1..=3 * BACKLOG as u64 {
            bus.publish(Event::ModelsChanged);
            assert_eq!(notices.try_recv().unwrap().seq, seq);
        }

        let backlog: Vec<_> = std::iter::from_fn(|| backlog.try_recv().ok()).collect();
        assert_eq!(backlog.len(), BACKLOG);
        assert_eq!(backlog.last().unwrap().event, Event::Reset);
    }
}
