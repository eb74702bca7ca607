//! Just enough HTTP for one request.

use std::net::SocketAddr;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub request_id: u64,
    pub body: String,
}

impl Response {
    pub fn status_and_body(&self) -> (u16, &str) {
        (self.status, &self.body)
    }
}

pub async fn get(address: SocketAddr, path: &str) -> Response {
    let mut stream = TcpStream::connect(address).await.unwrap();
    let request = format!("GET {path} HTTP/1.1\r\nhost: {address}\r\nconnection: close\r\n\r\n");
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut text = String::new();
    stream.read_to_string(&mut text).await.unwrap();

    assert!(!text.contains(".rs"), "a response shows a frame: {text}");
    let (head, body) = text.split_once("\r\n\r\n").unwrap();
    let request_id = head.lines().find_map(|line| line.strip_prefix("x-request-id: "));
    Response {
        status: head.split(' ').nth(1).unwrap().parse().unwrap(),
        request_id: request_id.unwrap().parse().unwrap(),
        body: body.to_owned(),
    }
}
