//! Which failure gives which response.

use crate::service::{Answer, Service};

const ADA: Answer = Answer::Record(b"Ada");

#[tokio::test]
async fn a_user_is_read_once_for_both_routes() {
    let service = Service::start(ADA, Some("Hello")).await;
    assert_eq!(service.get("/users/1").await.status_and_body(), (200, "Ada"));
    assert_eq!(service.get("/users/1/greeting").await.status_and_body(), (200, "Hello, Ada"));
    assert_eq!(service.reads(), 1);
}

#[tokio::test]
async fn a_clients_mistake_is_told_to_the_client_and_not_logged() {
    let service = Service::start(Answer::NoSuchUser, None).await;
    assert_eq!(service.get("/users/1").await.status_and_body(), (404, "no such user"));
    assert_eq!(service.get("/users/ada").await.status_and_body(), (400, "an id is a whole number"));
    assert!(service.logged("request failed").is_empty());
    assert!(service.logged("refresh failed").is_empty());
}

#[tokio::test]
async fn a_missing_setting_is_a_500_though_its_kind_is_not_found() {
    let service = Service::start(ADA, None).await;
    assert_eq!(service.get("/users/1/greeting").await.status_and_body(), (500, "internal error"));

    let [line] = &service.logged("request failed")[..] else { panic!("not one line") };
    assert_eq!(line["exception.type"], "errframe::Error");
    assert_eq!(line["error"]["kind"], "NotFound");
    assert_eq!(line["exception.message"], "the setting `greeting` is missing");
    assert_eq!(line["http.response.status_code"], 500);
}

#[tokio::test]
async fn a_corrupt_record_is_a_500_whose_log_has_no_source_text() {
    let service = Service::start(Answer::Record(b"\xff"), None).await;
    assert_eq!(service.get("/users/7").await.status_and_body(), (500, "internal error"));

    let [line] = &service.logged("request failed")[..] else { panic!("not one line") };
    assert_eq!(line["error"]["message"], "the record is corrupt");
    assert_eq!(line["error"]["fields"]["user"], "7");
    assert!(!line.to_string().contains("from_utf8("), "{line}");
}
