//! Reads users. Its failures are typed, because its callers must tell them apart.

use std::io;
use std::str::{self, Utf8Error};
use std::time::Duration;

use errframe::{ErrorKind, Maybe, Traced, bail, just, traced};
use tokio::time::error::Elapsed;
use tokio::time::timeout;

use crate::source::Source;

#[derive(Debug, thiserror::Error)]
pub enum RepoError {
    #[error("there is no user {0}")]
    Missing(u32),
    #[error("the source is down")]
    Down(#[from] io::Error),
    #[error("the source is too slow")]
    Slow(#[from] Elapsed),
    #[error("the record is corrupt")]
    Corrupt(#[from] Utf8Error),
}

pub struct Repository {
    pub source: Box<dyn Source>,
    pub timeout: Duration,
}

impl Repository {
    #[traced(fields(user = id))]
    pub async fn name(&self, id: u32) -> Maybe<String, Traced<RepoError>> {
        // `just!` and `?` find the variant through its `#[from]`. The kinds are for the log.
        let reading = timeout(self.timeout, self.source.read(id));
        let answer = just!(reading.await, kind: ErrorKind::TimedOut);
        let Some(record) = just!(answer, kind: ErrorKind::Unavailable) else {
            bail!(RepoError::Missing(id));
        };
        Ok(str::from_utf8(&record)?.trim_start_matches('\u{feff}').trim().to_owned())
    }
}
