//! Replacing files, so that none is ever half written.

use std::fs;
use std::io::{self, Write};

use tempfile::{NamedTempFile, TempPath};

use super::plan::Change;
use super::{Outcome, shown};

/// Writes every new text beside its file before it renames the first, so that a full disk or a
/// read-only file stops the run with nothing changed.
pub fn replace_files(changes: &[Change<'_>]) -> Outcome {
    let failed = |change: &Change<'_>, error: io::Error, state: &str| {
        format!("cannot write {}: {error}. {state}", shown(change.path))
    };
    let mut drafts = Vec::new();
    for change in changes {
        drafts.push(draft(change).map_err(|error| failed(change, error, "No file was changed."))?);
    }
    for (change, draft) in changes.iter().zip(drafts) {
        let advice = "Put that right, and run this again to change the remaining files.";
        draft.persist(change.path).map_err(|refusal| failed(change, refusal.error, advice))?;
    }
    Ok(())
}

fn draft(change: &Change<'_>) -> io::Result<TempPath> {
    let original = fs::metadata(change.path)?;
    if original.permissions().readonly() {
        return Err(io::Error::other("it is read-only, so make it writable"));
    }
    let mut draft = NamedTempFile::new_in(change.path.parent().unwrap_or(change.path))?;
    draft.write_all(change.text.as_bytes())?;
    #[cfg(unix)]
    {
        // Root, as in a container, would take the file over. Others may not give a file away.
        use std::os::unix::fs::{MetadataExt, fchown};
        _ = fchown(draft.as_file(), Some(original.uid()), Some(original.gid()));
    }
    draft.as_file().set_permissions(original.permissions())?;
    draft.as_file().sync_all()?;
    Ok(draft.into_temp_path())
}
