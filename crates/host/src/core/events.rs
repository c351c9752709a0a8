//! Events between owners: the only way for an earlier owner to reach a later one.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::RwLock;

type Subscriber<E> = Box<dyn Fn(E) -> Option<BoxFuture<'static, ()>> + Send + Sync>;

/// One kind of event, with its subscribers.
pub(crate) struct Emitter<E>(RwLock<Vec<Subscriber<E>>>);

impl<E> Default for Emitter<E> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<E: Clone> Emitter<E> {
    /// Calls `handle` with each event, for as long as `owner` lives.
    pub(crate) fn subscribe<T: Send + Sync + 'static, F>(
        &self,
        owner: &Arc<T>,
        handle: impl Fn(Arc<T>, E) -> F + Send + Sync + 'static,
    ) where
        F: Future<Output = ()> + Send + 'static,
    {
        let owner = Arc::downgrade(owner);
        self.0.write().push(Box::new(move |event| Some(handle(owner.upgrade()?, event).boxed())));
    }

    /// Sends an event, and returns once every subscriber has handled it, so what is derived from it
    /// is current by then. The latest subscriber goes first: a turn ends before the jobs that it
    /// could start.
    pub(crate) async fn emit(&self, event: E) {
        let handling: Vec<_> =
            self.0.read().iter().rev().filter_map(|handle| handle(event.clone())).collect();
        for handled in handling {
            handled.await;
        }
    }
}
