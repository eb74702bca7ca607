//! Many tasks ask for a setting whose source is down. The source is tried once, each caller logs
//! the failure with its own path on top, and the service recovers when the failure expires.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use errframe::{Context, Maybe, shared_cached, traced};
use tokio::task::JoinSet;
use tokio::time::sleep;
use tracing::{error, info};

const RETRY_AFTER: Duration = Duration::from_millis(500);

static IS_UP: AtomicBool = AtomicBool::new(false);
static ATTEMPTS: AtomicU32 = AtomicU32::new(0);

/// Plays a slow settings server.
async fn ask_source(name: &str) -> io::Result<String> {
    info!(attempt = ATTEMPTS.fetch_add(1, Relaxed) + 1, "asking the source for {name}");
    sleep(Duration::from_millis(50)).await;
    if IS_UP.load(Relaxed) { Ok("25".into()) } else { Err(io::ErrorKind::ConnectionRefused.into()) }
}

#[shared_cached(ttl = Duration::from_secs(60), error_ttl = RETRY_AFTER)]
#[traced]
async fn setting(name: &str) -> Maybe<u32> {
    let text = ask_source(name).await.with_context(|| format!("cannot read the setting {name}"))?;
    Ok(text.parse()?)
}

#[traced]
async fn search() -> Maybe<String> {
    let count = setting("page_size").await?;
    Ok(format!("the first {count} matches"))
}

#[traced]
async fn invoices() -> Maybe<String> {
    let count = setting("page_size").await?;
    Ok(format!("the last {count} invoices"))
}

#[traced]
async fn respond(request: u32) -> Maybe<String> {
    Ok(if request.is_multiple_of(2) { search().await? } else { invoices().await? })
}

async fn serve(requests: impl Iterator<Item = u32>) {
    let task = |request| async move {
        match respond(request).await {
            Ok(response) => info!("request {request} gets {response}"),
            Err(failure) => error!("request {request} fails: {failure:?}"),
        }
    };
    JoinSet::from_iter(requests.map(task)).join_all().await;
    info!(attempts = ATTEMPTS.load(Relaxed), "all requests are answered");
}

#[tokio::main]
async fn main() {
    tracing_subscriber::fmt().with_target(false).without_time().init();

    info!("the source is down: six requests share one attempt");
    serve(1..=6).await;

    IS_UP.store(true, Relaxed);
    info!("the source is back, but the failure is served for {RETRY_AFTER:?}");
    serve(7..=7).await;

    sleep(RETRY_AFTER).await;
    info!("the failure has expired: six requests share a second attempt");
    serve(8..=13).await;
}
