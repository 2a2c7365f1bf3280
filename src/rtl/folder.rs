//! A design on disk. A list in the folder names the files that are redgen's to replace.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use similar::TextDiff;

use super::Design;
use crate::staged::Staged;

const LIST: &str = ".redgen-files";
/// How long to look for a file's shortest diff. After that it is still right, only longer.
const DIFF_TIME: Duration = Duration::from_secs(1);

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("{0} is in the way, and redgen did not write it; move it, or choose another folder")]
    Foreign(PathBuf),
    #[error("cannot use {path}")]
    Io { path: PathBuf, source: io::Error },
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> FolderError {
    |source| FolderError::Io { path: path.into(), source }
}

impl Design {
    /// Brings `folder` up to date. Nothing in it changes until every new file has been written in
    /// full, and files that are already right keep their times.
    pub fn write(&self, folder: &Path) -> Result<(), FolderError> {
        let mut owned = owned(folder)?;
        let mut changed = Vec::new();
        for (name, text) in &self.files {
            let path = folder.join(name);
            if read(&path)?.as_deref() == Some(text.as_bytes()) {
                continue;
            }
            if !owned.contains(name) && path.symlink_metadata().is_ok() {
                // A user's own ignore rules serve as well as ours.
                if name == ".gitignore" {
                    continue;
                }
                return Err(FolderError::Foreign(path));
            }
            changed.push((name, text));
        }

        fs::create_dir_all(folder).map_err(at(folder))?;
        let stage = |name: &str, text: &str| {
            let path = folder.join(name);
            Staged::new(&path, text.as_bytes()).map_err(at(&path))
        };
        let commit = |file: Staged| file.commit().map_err(at(folder));
        let staged = changed.iter().map(|(name, text)| stage(name, text));
        let staged: Vec<_> = staged.collect::<Result<_, _>>()?;
        // The list comes first and is pruned last, so a write that is cut off can be run again.
        owned.extend(changed.iter().map(|(name, _)| name.to_string()));
        let list =
            |names: &BTreeSet<String>| names.iter().map(|n| format!("{n}\n")).collect::<String>();
        commit(stage(LIST, &list(&owned))?)?;
        staged.into_iter().try_for_each(commit)?;
        let (kept, stale): (BTreeSet<_>, _) =
            owned.into_iter().partition(|name| self.files.contains_key(name));
        for path in stale.iter().map(|name| folder.join(name)).filter(|path| path.is_file()) {
            fs::remove_file(&path).map_err(at(&path))?;
        }
        commit(stage(LIST, &list(&kept))?)
    }

    /// What [`Design::write`] would change, as a unified diff. Empty if `folder` is up to date.
    pub fn diff(&self, folder: &Path) -> Result<String, FolderError> {
        let mut names = owned(folder)?;
        names.extend(self.files.keys().filter(|name| *name != ".gitignore").cloned());
        let mut diff = String::new();
        for name in names {
            let old = read(&folder.join(&name))?.unwrap_or_default();
            let old = String::from_utf8_lossy(&old);
            let new = self.files.get(&name).map_or("", String::as_str);
            let (before, after) = (format!("a/{name}"), format!("b/{name}"));
            let lines = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&*old, new);
            diff += &lines.unified_diff().header(&before, &after).to_string();
        }
        Ok(diff)
    }
}

fn read(path: &Path) -> Result<Option<Vec<u8>>, FolderError> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        bytes => bytes.map(Some).map_err(at(path)),
    }
}

/// The files that redgen wrote. A line that could reach outside the folder is not one of them.
fn owned(folder: &Path) -> Result<BTreeSet<String>, FolderError> {
    let list = read(&folder.join(LIST))?.unwrap_or_default();
    let plain = |name: &&str| Path::new(name).file_name().is_some_and(|file| file == *name);
    Ok(String::from_utf8_lossy(&list).lines().filter(plain).map(String::from).collect())
}
