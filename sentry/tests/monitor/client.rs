//! The real client, sending to a loopback port that the test binds.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use sentry::transports::DefaultTransportFactory;
use sentry::{Client, ClientOptions, Envelope, Hub};

use crate::{SERVED, serve, summary};

/// Answers one request, and returns its first line and its body.
fn receive(listener: &TcpListener) -> (String, Vec<u8>) {
    let (mut stream, _) = listener.accept().unwrap();
    let mut reader = BufReader::new(&stream);
    let lines = reader.by_ref().lines().map(Result::unwrap);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let length = |line: &String| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok();
    let mut body = vec![0; head.iter().find_map(length).unwrap()];
    reader.read_exact(&mut body).unwrap();
    stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}").unwrap();
    (head[0].clone(), body)
}

#[test]
fn the_server_gets_the_event_with_the_scope_of_the_hub() {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let dsn = format!("http://public@{}/42", listener.local_addr().unwrap());
    let (sender, received) = mpsc::channel();
    thread::spawn(move || sender.send(receive(&listener)));

    // Not `sentry::init`, which would take a proxy from the environment.
    let options = ClientOptions::new().dsn(&dsn).transport(DefaultTransportFactory);
    let hub = Hub::new(Some(Arc::new(Client::with_options(options))), Arc::default());
    let error = serve(7).unwrap_err().with_field("request_id", 12);
    let hub = Arc::new(hub);
    let id = Hub::run(hub.clone(), || {
        sentry::configure_scope(|scope| scope.set_tag("region", "north"));
        errframe_sentry::capture(&error)
    });

    let (request, body) = received.recv_timeout(Duration::from_secs(120)).unwrap();
    assert_eq!(request, "POST /api/42/envelope/ HTTP/1.1");
    assert!(!String::from_utf8_lossy(&body).contains("hunter2"));
    let envelope = Envelope::from_slice(&body).unwrap();
    let event = envelope.event().unwrap();
    assert_eq!(event.event_id, id);
    assert_eq!(summary(event), SERVED);
    assert_eq!(event.exception, errframe_sentry::event(&error).exception);
    assert_eq!([&event.tags["request_id"], &event.tags["region"]], ["12", "north"]);
}
