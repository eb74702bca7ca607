//! What requests get, and what is logged, while the source is down.

use std::collections::BTreeSet;

use opentelemetry_semantic_conventions::attribute::{
    EXCEPTION_MESSAGE, EXCEPTION_TYPE, HTTP_RESPONSE_STATUS_CODE, URL_PATH,
};
use serde_json::Value;

use crate::service::{Answer, ERROR_TTL, STALE_IF_ERROR, Service, TIMEOUT, TTL, skip};

const ADA: Answer = Answer::Record(b"Ada");

fn functions(record: &Value) -> Vec<&str> {
    let frames = record["frames"].as_array().unwrap();
    frames.iter().filter_map(|frame| frame["function"].as_str()).collect()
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
        assert_eq!(line["name"], "exception");
        assert_eq!(line[URL_PATH], path);
        assert_eq!(line[HTTP_RESPONSE_STATUS_CODE], 503);
        assert_eq!(line[EXCEPTION_TYPE], "users::repository::RepoError");
        assert_eq!(line[EXCEPTION_MESSAGE], "the source is down: connection refused");

        let record = &line["error"];
        assert_eq!(record["kind"], "Unavailable");
        assert_eq!(record["fields"]["request_id"], response.request_id.to_string());
        let shared = [
            "users::app::App::name",
            "users::app::App::refresh",
            "users::repository::Repository::name",
        ];
        assert_eq!(functions(record), [&[handler][..], &shared].concat());
        fingerprints.insert(record["fingerprint"].to_string());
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
    assert_eq!(service.logged("refresh failed")[0]["error"]["causes"][0], "connection refused");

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
