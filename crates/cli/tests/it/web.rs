//! `signalbox serve`: who gets in, and the protocol over its WebSocket.

use std::pin::Pin;

use futures::{Sink, SinkExt, Stream, StreamExt};
use model::ErrorCode;
use protocol::{Item, ProjectPath, call};
use serde_json::{Value, json};
use server::RemoteHost;
use testkit::{TestRepository, says};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::app::{Setup, TestApp, patiently};

const UPGRADE: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n\
                       Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n";

struct Served {
    app: TestApp,
    address: String,
    token: String,
}

impl Served {
    async fn start() -> Self {
        let setup = Setup::new(TestRepository::with_files([("a.txt", "a\n")])).await;
        let (host, first) = setup.serve().await;
        let address = first["url"].as_str().unwrap().strip_prefix("http://").unwrap().to_owned();
        let app = TestApp { client: setup.dial().await.0, host, setup };
        Self { app, address, token: first["token"].as_str().unwrap().to_owned() }
    }

    /// The response's head, and the connection with the rest.
    async fn get(&self, path: &str, headers: &str) -> (String, TcpStream) {
        let mut stream = TcpStream::connect(&self.address).await.unwrap();
        let own = format!("Host: {}\r\n", self.address);
        let host = if headers.contains("Host:") { "" } else { &own };
        let request = format!("GET {path} HTTP/1.1\r\n{host}{headers}\r\n");
        stream.write_all(request.as_bytes()).await.unwrap();
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            head.push(patiently(stream.read_u8()).await.unwrap().into());
        }
        (head, stream)
    }

    async fn status(&self, path: &str, headers: &str) -> u16 {
        self.get(path, headers).await.0[9..12].parse().unwrap()
    }

    async fn dial(&self, token: &str) -> model::Result<Socket> {
        let (sink, stream) = RemoteHost::new(&self.address, token)?.dial().await?;
        let sink = Box::pin(sink.sink_map_err(drop));
        let mut socket = Socket { sink, stream: Box::pin(stream) };
        socket
            .ask(json!({"id": 0, "method": "host.hello", "params": {"protocolVersion": 1}}))
            .await;
        Ok(socket)
    }
}

struct Socket {
    sink: Pin<Box<dyn Sink<String, Error = ()>>>,
    stream: Pin<Box<dyn Stream<Item = String>>>,
}

impl Socket {
    async fn send(&mut self, frame: &Value) {
        self.sink.send(format!("{frame:#}")).await.unwrap();
    }

    async fn next(&mut self) -> Option<Value> {
        patiently(self.stream.next()).await.map(|text| serde_json::from_str(&text).unwrap())
    }

    async fn ask(&mut self, frame: Value) -> Value {
        self.send(&frame).await;
        self.next().await.unwrap()
    }
}

#[tokio::test]
async fn health_needs_no_token_on_either_loopback_and_other_paths_are_not_found() {
    let served = Served::start().await;

    let (_, mut rest) = served.get("/health", "Connection: close\r\n").await;
    let mut body = String::new();
    rest.read_to_string(&mut body).await.unwrap();
    assert_eq!(body, "ok");
    if std::net::TcpListener::bind("[::1]:0").is_ok() {
        TcpStream::connect(served.address.replace("127.0.0.1", "[::1]")).await.unwrap();
    }
    for path in ["/api/nothing", "/api", "/assets/none.js", "/assets", "/../package.json"] {
        assert_eq!(served.status(path, "").await, 404, "{path}");
    }
    let (page, _) = served.get("/", "").await;
    assert!(page.contains("content-security-policy: default-src 'none'; script-src 'self';"));
}

#[tokio::test]
async fn the_protocol_needs_the_token_its_own_origin_and_a_known_host_name() {
    let served = Served::start().await;
    let Served { address, token, .. } = &served;
    let bearer = format!("Authorization: Bearer {token}\r\n");

    for (headers, status) in [
        (String::new(), 401),
        ("Authorization: Bearer \r\n".into(), 401),
        (format!("Authorization: Bearer {}\r\n", &token[1..]), 401),
        (format!("{bearer}Origin: http://elsewhere.example\r\n"), 403),
        (format!("{bearer}Origin: http://127.0.0.1:1\r\n"), 403),
        (format!("{bearer}Host: elsewhere.example\r\nOrigin: http://elsewhere.example\r\n"), 403),
        (format!("{bearer}Origin: http://{address}\r\n"), 101),
        (format!("Sec-WebSocket-Protocol: signalbox, token.{token}\r\n"), 101),
        (bearer.clone(), 101),
    ] {
        let (head, _) = served.get("/ws", &format!("{UPGRADE}{headers}")).await;
        assert!(head.starts_with(&format!("HTTP/1.1 {status}")), "{headers}{head}");
        assert!(!head.contains(token), "{head}");
    }
    assert_eq!(served.status(&format!("/ws?token={token}"), UPGRADE).await, 401);
    assert_eq!(served.status("/", "Host: elsewhere.example\r\n").await, 403);
}

#[tokio::test]
async fn a_message_sent_again_on_another_connection_counts_once() {
    let served = Served::start().await;
    let app = &served.app;
    let (_, chat) = app.task().await;
    app.model.script([says("One.").held("first"), says("Two.")]);
    let send = |id| {
        let params = json!({"chat": chat, "text": "Go"});
        json!({"id": id, "sender": "phone", "method": "chat.send", "params": params})
    };
    let mut watch = app.watch_chat(&chat).await;

    let mut dropped = served.dial(&served.token).await.unwrap();
    dropped.send(&send(1)).await;
    app.model.reached("first").await;
    drop(dropped);
    let mut socket = served.dial(&served.token).await.unwrap();
    let again = socket.ask(send(1)).await;
    app.model.release("first");
    watch.receipt().await;

    let messages = async || -> Vec<_> {
        let items = app.items(&chat).await.into_iter();
        items
            .filter_map(|it| if let Item::User { seq, .. } = it { Some(seq) } else { None })
            .collect()
    };
    assert_eq!(json!(messages().await), json!([again["result"]["seq"]]));
    socket.ask(send(2)).await;
    watch.receipt().await;
    assert_eq!(messages().await.len(), 2);
}

#[tokio::test]
async fn revoking_a_device_ends_its_connection_and_no_file_holds_a_token() {
    let served = Served::start().await;
    let app = &served.app;
    let added = app.cli(&["device", "add", "My phone", "--json"]).await.json();
    let token = added["token"].as_str().unwrap();
    assert_eq!(app.cli(&["device", "add", " My phone "]).await.code, 1);
    let listed = async || app.cli(&["device", "list", "--json"]).await.json();
    assert!(listed().await[0]["seenAt"].is_null());

    let mut phone = served.dial(token).await.unwrap();
    let mut other = served.dial(&served.token).await.unwrap();
    assert!(listed().await[0]["seenAt"].is_i64());
    for folder in ["", "devices", "logs"] {
        for file in std::fs::read_dir(app.home.join(folder)).unwrap().map(|it| it.unwrap().path()) {
            let content = std::fs::read(&file).unwrap_or_default();
            let all = format!("{file:?} {}", String::from_utf8_lossy(&content));
            assert!(!all.contains(token) && !all.contains(&served.token), "{file:?}");
        }
    }
    assert_eq!(app.cli(&["device", "revoke", "My phone"]).await.code, 0);

    assert_eq!(phone.next().await.unwrap()["error"]["code"], "auth");
    assert_eq!(phone.next().await, None);
    assert_eq!(served.dial(token).await.err().unwrap().code, ErrorCode::Auth);
    assert!(other.ask(json!({"id": 1, "method": "host.info"})).await["result"]["pid"].is_u64());
    assert_eq!(listed().await, json!([]));
}

#[tokio::test]
async fn a_frame_past_the_limit_is_refused_by_its_header() {
    let served = Served::start().await;
    let headers = format!("{UPGRADE}Authorization: Bearer {}\r\n", served.token);
    let (_, mut stream) = served.get("/ws", &headers).await;

    let (text_frame, masked_long) = (0x81, 0xff);
    let header = [&[text_frame, masked_long][..], &(97u64 << 20).to_be_bytes(), &[0; 4]].concat();
    stream.write_all(&header).await.unwrap();

    let mut said = Vec::new();
    patiently(stream.read_to_end(&mut said)).await.unwrap();
    assert!(String::from_utf8_lossy(&said).contains("over 96 MiB"));
    assert!(said.ends_with(&1009u16.to_be_bytes()));
}

#[tokio::test]
async fn calls_past_the_rate_are_all_answered_and_a_wrong_one_keeps_the_connection() {
    let served = Served::start().await;
    let mut socket = served.dial(&served.token).await.unwrap();

    let wrong = socket.ask(json!({"id": 1, "method": "search.files", "params": {}})).await;
    assert!(wrong["error"]["hint"].as_str().unwrap().contains("workspace: string, query: string"));
    let Socket { sink, stream } = &mut socket;
    let calls = (0..1100).map(|id| Ok(json!({"id": id, "method": "host.info"}).to_string()));
    let mut calls = futures::stream::iter(calls);
    let both = async { tokio::join!(sink.send_all(&mut calls), stream.take(1100).count()) };

    assert_eq!(patiently(both).await, (Ok(()), 1100));
}

#[tokio::test]
async fn a_second_serve_reaches_the_host_that_is_at_work() {
    let served = Served::start().await;
    let (_second, first) = served.app.serve().await;
    let address = first["url"].as_str().unwrap().to_owned();
    let second = Served { address, ..served };

    let mut socket = second.dial(first["token"].as_str().unwrap()).await.unwrap();
    let info = socket.ask(json!({"id": 1, "method": "host.info"})).await;

    assert_eq!(info["result"]["pid"], json!(second.app.host.id()));
}

#[tokio::test]
async fn folders_are_listed_for_a_client_with_no_dialog() {
    let app = TestApp::with_files([("b/f", ""), (".a/f", ""), ("C/f", ""), ("file", "")]).await;
    let list = |path: &str| app.try_call::<call::folder_list>(ProjectPath { path: path.into() });

    let (inside, above) = (list(".").await.unwrap(), list("..").await.unwrap());

    let names: Vec<_> = inside.folders.iter().map(|it| (it.name.as_str(), it.repository)).collect();
    assert_eq!(names, [("b", false), ("C", false), (".a", false)]);
    assert_eq!(inside.parent, Some(above.path));
    assert!(above.folders.iter().any(|it| it.path == inside.path && it.repository));
    assert_eq!(list("file").await.unwrap_err().code, ErrorCode::Io);
}
