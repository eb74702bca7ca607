//! The executable, on a real folder.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::client::get;

/// Ends the service when its test ends, even by a panic.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn serve_users() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_serve-users"));
    command.env_remove("RUST_BACKTRACE").env("NO_COLOR", "1").env("GREETING", "Hello");
    command
}

#[tokio::test]
async fn it_serves_a_folder_and_tells_a_missing_user_from_a_missing_folder() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("1.txt"), "\u{feff}Zoë\r\n").unwrap();
    let child = serve_users().arg(folder.path()).arg("0").stdout(Stdio::piped()).spawn().unwrap();
    let mut service = Running(child);
    let log = BufReader::new(service.0.stdout.take().unwrap());
    let mut log = log.lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let address = log.next().unwrap()["address"].as_str().unwrap().parse().unwrap();

    assert_eq!(get(address, "/users/1/greeting").await.status_and_body(), (200, "Hello, Zoë"));
    assert_eq!(get(address, "/users/2").await.status, 404);

    folder.close().unwrap();
    assert_eq!(get(address, "/users/1").await.status, 200);
    let response = get(address, "/users/2").await;
    assert_eq!(response.status, 503);

    drop(service);
    let line = log.find(|line| line["level"] == "ERROR").unwrap();
    assert_eq!(line["request_id"], response.request_id);
}

#[test]
fn it_says_how_to_start_it() {
    let output = serve_users().output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(stderr.starts_with("no folder is given\n    help: run `serve-users "), "{stderr}");
}
