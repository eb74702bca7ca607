//! Turns a failure into a response for the client and a line for the log.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use errframe::Error;

use crate::log::record_of;
use crate::repository::RepoError;

/// The error type of handlers, since only errframe or axum could make `Error` a response.
pub struct Failure(Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

/// All that the client is told. Attach one where it is known that the request is at fault.
#[derive(Clone, Copy)]
pub struct Reply(pub StatusCode, pub &'static str);

/// Reads only what was set on purpose. The kind is no guide: any `None` fails with `NotFound`.
fn reply_to(error: &Error) -> Reply {
    if let Some(reply) = error.attachment() {
        return *reply;
    }
    match error.downcast_ref() {
        Some(RepoError::Missing(_)) => Reply(StatusCode::NOT_FOUND, "no such user"),
        Some(RepoError::Down(_)) => Reply(StatusCode::SERVICE_UNAVAILABLE, "try again later"),
        Some(RepoError::Slow(_)) => Reply(StatusCode::GATEWAY_TIMEOUT, "try again later"),
        Some(RepoError::Corrupt(_)) | None => {
            Reply(StatusCode::INTERNAL_SERVER_ERROR, "internal error")
        }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let Reply(status, text) = reply_to(&self.0);
        let mut response = (status, text).into_response();
        // For `log_failures`, which knows the request. Extensions are not sent.
        response.extensions_mut().insert(self.0);
        response
    }
}

/// Gives each request an id, and logs the failure of its handler under OpenTelemetry's names.
pub async fn log_failures(request: Request, next: Next) -> Response {
    static NEXT_ID: AtomicU64 = AtomicU64::new(1);
    let request_id = NEXT_ID.fetch_add(1, Relaxed);
    let uri = request.uri().clone();

    let mut response = next.run(request).await;
    response.headers_mut().insert("x-request-id", request_id.into());

    // A 4xx is the client's mistake, and should wake nobody.
    if response.status().is_server_error()
        && let Some(error) = response.extensions_mut().remove::<Error>()
    {
        // Other requests may hold the same cached failure. They do not see this field.
        let error = error.with_field("request_id", request_id);
        tracing::error!(
            name: "exception",
            request_id,
            url.path = uri.path(),
            http.response.status_code = response.status().as_u16(),
            "exception.type" = error.type_name().unwrap_or("errframe::Error"),
            exception.message = %format_args!("{error:#}"),
            error = record_of(&error),
            "request failed",
        );
    }
    response
}
