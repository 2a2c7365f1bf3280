//! Temporary folders for the tools to work in.

use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;

use super::ToolError;

/// The folders that may still be there.
fn folders() -> MutexGuard<'static, Vec<PathBuf>> {
    static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    FOLDERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A temporary folder that holds `files`.
pub(crate) fn scratch(files: &[(String, String)]) -> Result<TempDir, ToolError> {
    let fill = || {
        let folder = TempDir::with_prefix("redgen-")?;
        let mut folders = folders();
        folders.retain(|path| path.exists());
        folders.push(folder.path().into());
        files.iter().try_for_each(|(name, text)| fs::write(folder.path().join(name), text))?;
        Ok(folder)
    };
    fill().map_err(ToolError::io("write to a temporary folder"))
}

/// The names in `files` that end in `extension`.
pub(crate) fn named<'a>(files: &'a [(String, String)], extension: &str) -> Vec<&'a str> {
    files.iter().map(|(name, _)| name.as_str()).filter(|name| name.ends_with(extension)).collect()
}

/// Removes every folder now, as its owner may be waiting for input and never get to.
pub(super) fn remove_all() {
    for path in folders().drain(..) {
        // It fails for a folder that its owner has removed.
        let _ = fs::remove_dir_all(path);
    }
}
