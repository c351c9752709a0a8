//! Dials the host of a data directory.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures::{SinkExt, StreamExt};
use host::Home;
use interprocess::local_socket::tokio::Stream;
use model::{Error, ErrorCode, Result};
use parking_lot::Mutex;
use protocol::{Event, Hello, Method, Notice, call};
use serde_json::value::{RawValue, to_raw_value};
use tokio::io::{ReadHalf, WriteHalf};
use tokio::sync::{mpsc, oneshot};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};
use tokio_util::task::AbortOnDropHandle;

use crate::frames::{self, Call, FromHost};
use crate::socket;

const BACKLOG: usize = 4096;

type Answer = Result<Box<RawValue>>;
/// The calls that await an answer, or why the connection has ended.
type Waiting = Mutex<Result<HashMap<u64, oneshot::Sender<Answer>>>>;

/// A session with a host. It ends when the last clone is dropped.
#[derive(Clone)]
pub struct Client(Arc<Connection>);

struct Connection {
    next_id: AtomicU64,
    waiting: Arc<Waiting>,
    wire: tokio::sync::Mutex<FramedWrite<WriteHalf<Stream>, LinesCodec>>,
    _reader: AbortOnDropHandle<()>,
}

pub struct Notices(mpsc::Receiver<Box<RawValue>>);

impl Client {
    /// Connects to the host. None if no host is there, or it is just leaving.
    pub async fn dial(home: &Home, hello: &Hello) -> Result<Option<(Self, Notices)>> {
        let Ok(stream) = socket::connect(home).await else { return Ok(None) };
        let (from_host, to_host) = tokio::io::split(stream);
        let waiting = Arc::new(Mutex::new(Ok(HashMap::new())));
        let (notify, notices) = mpsc::channel(BACKLOG);
        let client = Self(Arc::new(Connection {
            next_id: AtomicU64::new(1),
            wire: FramedWrite::new(to_host, LinesCodec::new()).into(),
            _reader: AbortOnDropHandle::new(tokio::spawn(read(from_host, waiting.clone(), notify))),
            waiting,
        }));
        match client.call::<call::host_hello>(hello.clone()).await {
            Ok(_) => Ok(Some((client, Notices(notices)))),
            Err(cause) if cause == host_gone() => Ok(None),
            Err(cause) => Err(cause),
        }
    }

    pub async fn call<M: Method>(&self, params: M::Params) -> Result<M::Result> {
        let params = to_raw_value(&params).map_err(|cause| {
            Error::invalid(format!("This cannot be sent to the host: {cause}."))
                .hint("If a folder's name is not UTF-8, rename it.")
        })?;
        let result = self.call_raw(M::NAME, params).await?;
        serde_json::from_str(result.get()).map_err(Error::internal)
    }

    pub async fn call_raw(&self, method: &str, params: Box<RawValue>) -> Answer {
        let id = self.0.next_id.fetch_add(1, Ordering::Relaxed);
        let call = Call { id, method: method.to_owned(), params: Some(params), sender: None };
        let line = frames::line(&call)?;
        let (reply, answer) = oneshot::channel();
        self.0.waiting.lock().as_mut().map_err(|cause| cause.clone())?.insert(id, reply);
        // If this fails the reader ends too, and may know the reason.
        self.0.wire.lock().await.send(line).await.ok();
        answer.await.unwrap_or_else(|_| Err(host_gone()))
    }
}

impl Notices {
    /// The next notice as JSON, or None once the host has gone.
    pub async fn next_raw(&mut self) -> Option<Box<RawValue>> {
        self.0.recv().await
    }

    /// The next notice. It passes over events that this version does not know.
    pub async fn next(&mut self) -> Result<Notice> {
        loop {
            let raw = self.next_raw().await.ok_or_else(host_gone)?;
            if let Ok(notice) = serde_json::from_str(raw.get()) {
                return Ok(notice);
            }
        }
    }
}

async fn read(
    from_host: ReadHalf<Stream>,
    waiting: Arc<Waiting>,
    notify: mpsc::Sender<Box<RawValue>>,
) {
    let mut lines = FramedRead::new(from_host, LinesCodec::new());
    let mut reason = host_gone();
    while let Some(Ok(line)) = lines.next().await {
        match serde_json::from_str(&line) {
            Ok(FromHost { notice: Some(notice), .. }) => offer(&notify, notice),
            Ok(FromHost { id: Some(id), result, error, .. }) => {
                let reply = waiting.lock().as_mut().ok().and_then(|calls| calls.remove(&id));
                let answer = error.map_or_else(|| Ok(result.unwrap_or_default()), Err);
                reply.map(|reply| reply.send(answer));
            }
            Ok(FromHost { error, .. }) => reason = error.unwrap_or(reason),
            Err(cause) => {
                reason = Error::internal(cause);
                break;
            }
        }
    }
    let unanswered = std::mem::replace(&mut *waiting.lock(), Err(reason.clone()));
    for reply in unanswered.into_iter().flat_map(HashMap::into_values) {
        reply.send(Err(reason.clone())).ok();
    }
}

/// Queues a notice without waiting, or unread notices would hold up answers. The last place is kept
/// for a reset.
fn offer(notify: &mpsc::Sender<Box<RawValue>>, notice: Box<RawValue>) {
    let notice = match notify.capacity() {
        1 => to_raw_value(&Notice { seq: 0, event: Event::Reset }).unwrap_or(notice),
        _ => notice,
    };
    notify.try_send(notice).ok();
}

fn host_gone() -> Error {
    Error::new(ErrorCode::Host, "The Signalbox host has gone away.")
        .hint("Try again; what it had acknowledged is kept.")
}
