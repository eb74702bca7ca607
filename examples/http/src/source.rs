//! Where the users are kept. A real service would have a database here.

use std::io;
use std::path::PathBuf;

use async_trait::async_trait;
use tokio::fs;

/// A store that may be slow, or down.
#[async_trait]
pub trait Source: Send + Sync + 'static {
    /// Returns the record of a user, or `None` if there is no such user.
    async fn read(&self, id: u32) -> io::Result<Option<Vec<u8>>>;
}

/// A folder in which `7.txt` holds the name of user 7. The source is down while the folder is away.
pub struct Folder(pub PathBuf);

#[async_trait]
impl Source for Folder {
    async fn read(&self, id: u32) -> io::Result<Option<Vec<u8>>> {
        match fs::read(self.0.join(format!("{id}.txt"))).await {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                fs::metadata(&self.0).await.map(|_| None)
            }
            record => record.map(Some),
        }
    }
}
