//! The service in the test's own process, with a source and a clock that the test controls.

use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use axum::extract::Request;
use axum::middleware;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tracing::subscriber::DefaultGuard;
use users::{Settings, Source};

use crate::client::{self, Response};

pub const TIMEOUT: Duration = Duration::from_secs(100);
pub const ERROR_TTL: Duration = Duration::from_secs(200);
pub const TTL: Duration = Duration::from_secs(1_000);
pub const STALE_IF_ERROR: Duration = Duration::from_secs(10_000);

/// What the source says of any user.
#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Record(&'static [u8]),
    NoSuchUser,
    Refused,
    /// Nothing, until the test sets another answer.
    Silence,
}

struct FakeSource {
    answer: watch::Receiver<Answer>,
    reads: watch::Sender<usize>,
}

#[async_trait]
impl Source for FakeSource {
    async fn read(&self, _id: u32) -> io::Result<Option<Vec<u8>>> {
        self.reads.send_modify(|count| *count += 1);
        let mut answer = self.answer.clone();
        match *answer.wait_for(|answer| *answer != Answer::Silence).await.unwrap() {
            Answer::Record(record) => Ok(Some(record.to_vec())),
            Answer::NoSuchUser => Ok(None),
            _ => Err(io::ErrorKind::ConnectionRefused.into()),
        }
    }
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Service {
    address: SocketAddr,
    answer: watch::Sender<Answer>,
    reads: watch::Sender<usize>,
    arrivals: watch::Receiver<usize>,
    log: Log,
    /// `#[tokio::test]` runs all tasks on the test's thread, so each test has a log of its own.
    _subscriber: DefaultGuard,
}

impl Service {
    pub async fn start(answer: Answer, greeting: Option<&str>) -> Self {
        let log = Log::default();
        let output = log.clone();
        let subscriber = tracing::subscriber::set_default(users::json_log(move || output.clone()));

        let (answer, reads) = (watch::Sender::new(answer), watch::Sender::new(0));
        let source = FakeSource { answer: answer.subscribe(), reads: reads.clone() };
        let settings = Settings {
            greeting: greeting.map(str::to_owned),
            timeout: TIMEOUT,
            ttl: TTL,
            error_ttl: ERROR_TTL,
            stale_if_error: STALE_IF_ERROR,
        };
        let (arrived, arrivals) = watch::channel(0);
        let count_arrivals = middleware::map_request(move |request: Request| {
            arrived.send_modify(|count| *count += 1);
            async { request }
        });
        let router = users::router(source, settings).layer(count_arrivals);

        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let address = listener.local_addr().unwrap();
        tokio::spawn(axum::serve(listener, router).into_future());
        Self { address, answer, reads, arrivals, log, _subscriber: subscriber }
    }

    pub async fn get(&self, path: &str) -> Response {
        client::get(self.address, path).await
    }

    /// Returns once the request has reached the service, without waiting for its response.
    pub async fn send(&self, path: &'static str) -> JoinHandle<Response> {
        let mut arrivals = self.arrivals.clone();
        arrivals.mark_unchanged();
        let response = tokio::spawn(client::get(self.address, path));
        arrivals.changed().await.unwrap();
        response
    }

    pub fn set_answer(&self, answer: Answer) {
        self.answer.send_replace(answer);
    }

    /// Counts how often the source was asked.
    pub fn reads(&self) -> usize {
        *self.reads.borrow()
    }

    pub async fn wait_for_reads(&self, count: usize) {
        self.reads.subscribe().wait_for(|reads| *reads >= count).await.unwrap();
    }

    /// Returns the lines of the log that have this message.
    pub fn logged(&self, message: &str) -> Vec<Value> {
        let text = String::from_utf8(self.log.0.lock().unwrap().clone()).unwrap();
        let lines = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        lines.filter(|line| line["message"] == message).collect()
    }
}

/// Leaves the clock running, since a paused one jumps to the next timeout while a task awaits I/O.
pub async fn skip(time: Duration) {
    tokio::time::pause();
    tokio::time::advance(time).await;
    tokio::time::resume();
}
