//! What requests get, and what is logged, while the source is down.

use std::collections::BTreeSet;

use crate::service::{Answer, ERROR_TTL, STALE_IF_ERROR, Service, TIMEOUT, TTL, skip};

const ADA: Answer = Answer::Record(b"Ada");

/// Returns the functions of a report's frames, which end where a native backtrace begins.
fn functions(report: &str) -> Vec<&str> {
    let frames = report.lines().take_while(|line| !line.starts_with("Native backtrace"));
    frames.filter_map(|line| Some(line.strip_prefix("    at ")?.split_once(" (")?.0)).collect()
}

#[tokio::test]
async fn concurrent_requests_share_one_failure_and_each_logs_its_own_id_and_path() {
    let service = Service::start(Answer::Silence, Some("Hello")).await;
    let routes = [("/users/1", "users::app::show"), ("/users/1/greeting", "users::app::greet")];
    let mut requests = Vec::new();
    for (path, handler) in routes.repeat(20) {
        requests.push((path, handler, service.send(path).await));
    }
    service.set_answer(Answer::Refused);

    let mut fingerprints = BTreeSet::new();
    for (path, handler, response) in requests {
        let response = response.await.unwrap();
        assert_eq!(response.status_and_body(), (503, "try again later"));

        let mut lines = service.logged("request failed");
        lines.retain(|line| line["request_id"] == response.request_id);
        let [line] = &lines[..] else { panic!("not one line: {lines:?}") };
        assert_eq!(line["url.path"], path);
        assert_eq!(line["exception.type"], "Unavailable");
        assert_eq!(line["exception.message"], "the source is down: connection refused");

        let trace = line["exception.stacktrace"].as_str().unwrap();
        let ids: Vec<_> = trace.lines().filter(|line| line.contains("request_id")).collect();
        assert_eq!(ids, [format!("    with request_id = {}", response.request_id)]);
        let shared = [
            "users::app::App::name",
            "users::app::App::refresh",
            "users::repository::Repository::name",
        ];
        assert_eq!(functions(trace), [&[handler][..], &shared].concat());
        fingerprints.insert(line["fingerprint"].to_string());
    }
    assert_eq!(fingerprints.len(), routes.len());
    assert_eq!((service.reads(), service.logged("refresh failed").len()), (1, 1));
}

#[tokio::test]
async fn a_failure_is_served_until_it_expires() {
    let service = Service::start(Answer::Refused, None).await;
    assert_eq!(service.get("/users/1").await.status, 503);

    service.set_answer(ADA);
    assert_eq!(service.get("/users/1").await.status, 503);
    skip(ERROR_TTL).await;
    assert_eq!(service.get("/users/1").await.status, 200);
    assert_eq!(service.reads(), 2);
}

#[tokio::test]
async fn a_known_name_outlasts_an_outage_for_a_time() {
    let service = Service::start(ADA, None).await;
    service.get("/users/1").await;

    service.set_answer(Answer::Refused);
    skip(TTL).await;
    for _ in 0..3 {
        assert_eq!(service.get("/users/1").await.status_and_body(), (200, "Ada"));
    }
    assert_eq!((service.reads(), service.logged("refresh failed").len()), (2, 1));

    skip(STALE_IF_ERROR).await;
    assert_eq!(service.get("/users/1").await.status, 503);
}

#[tokio::test]
async fn a_deleted_user_is_not_served_stale() {
    let service = Service::start(ADA, None).await;
    assert_eq!(service.get("/users/1").await.status, 200);

    service.set_answer(Answer::NoSuchUser);
    skip(TTL).await;
    assert_eq!(service.get("/users/1").await.status, 404);
}

#[tokio::test]
async fn a_source_that_hangs_is_a_504_for_all_that_wait() {
    let service = Service::start(Answer::Silence, None).await;
    let requests = [service.send("/users/1").await, service.send("/users/1").await];
    skip(TIMEOUT).await;
    for response in requests {
        assert_eq!(response.await.unwrap().status, 504);
    }
    assert_eq!(service.reads(), 1);
}

#[tokio::test]
async fn a_client_that_hangs_up_does_not_fail_those_that_wait_with_it() {
    let service = Service::start(Answer::Silence, None).await;
    let (first, second) = (service.send("/users/1").await, service.send("/users/1").await);
    first.abort();
    service.wait_for_reads(2).await;

    service.set_answer(ADA);
    assert_eq!(second.await.unwrap().status_and_body(), (200, "Ada"));
}
