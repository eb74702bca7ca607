//! The routes, and the state that they share.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::get;
use axum::{Router, middleware};
use errframe::{Annotate, Cache, Context, Maybe, traced};
use tokio::time::Instant;

use crate::failure::{self, Failure, Reply};
use crate::log::record_of;
use crate::repository::{RepoError, Repository};
use crate::source::Source;

/// What a configuration file would give.
pub struct Settings {
    /// The word that a greeting begins with. Only one route needs it.
    pub greeting: Option<String>,
    /// How long to wait for the source.
    pub timeout: Duration,
    /// How long a name is served before the source is asked again.
    pub ttl: Duration,
    /// The same for a failure.
    pub error_ttl: Duration,
    /// How long an expired name is served while the source fails.
    pub stale_if_error: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            greeting: None,
            timeout: Duration::from_secs(2),
            ttl: Duration::from_secs(10),
            error_ttl: Duration::from_secs(5),
            stale_if_error: Duration::from_secs(3600),
        }
    }
}

struct App {
    repository: Repository,
    names: Cache<u32, String>,
    greeting: Option<String>,
}

/// Returns the service, with an empty cache of its own.
pub fn router(source: impl Source, settings: Settings) -> Router {
    let start = Instant::now();
    let names = Cache::builder()
        .ttl(settings.ttl)
        .error_ttl(settings.error_ttl)
        .stale_if_error(settings.stale_if_error)
        // tokio's clock, which a test can move.
        .clock(move || start.elapsed())
        .build();
    let repository = Repository { source: Box::new(source), timeout: settings.timeout };

    Router::new()
        .route("/users/{id}", get(show))
        .route("/users/{id}/greeting", get(greet))
        .layer(middleware::from_fn(failure::log_failures))
        .with_state(Arc::new(App { repository, names, greeting: settings.greeting }))
}

#[traced]
async fn show(State(app): State<Arc<App>>, Path(id): Path<String>) -> Result<String, Failure> {
    Ok(app.name(parse_id(&id)?).await?)
}

#[traced]
async fn greet(State(app): State<Arc<App>>, Path(id): Path<String>) -> Result<String, Failure> {
    let name = app.name(parse_id(&id)?).await?;
    // This `None` fails with the kind `NotFound`. The fault is ours, so it must not become a 404.
    let greeting = app.greeting.as_ref().context("the setting `greeting` is missing")?;
    Ok(format!("{greeting}, {name}"))
}

#[traced]
fn parse_id(text: &str) -> Maybe<u32> {
    text.parse()
        .with_context(|| format!("`{text}` is not an id"))
        .attach(Reply(StatusCode::BAD_REQUEST, "an id is a whole number"))
}

#[traced]
impl App {
    async fn name(&self, id: u32) -> Maybe<String> {
        self.names.get_or_await(&id, self.refresh(id)).await
    }

    /// Runs once for all the requests that wait for it, so it adds no fact about any one of them.
    async fn refresh(&self, id: u32) -> Maybe<String> {
        let result = self.repository.name(id).await;
        if let Err(error) = &result {
            match error.get() {
                // A user who was deleted must not live on as a stale value.
                RepoError::Missing(_) => _ = self.names.invalidate(&id),
                // If a stale value is served, no request fails, and only this line tells.
                _ => tracing::warn!(error = record_of(error), "refresh failed"),
            }
        }
        Ok(result?)
    }
}
