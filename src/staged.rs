//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// New contents that wait beside the file which they are to replace.
pub(crate) struct Staged {
    file: NamedTempFile,
    path: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, bytes: &[u8]) -> io::Result<Staged> {
        let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
        // Unlike `tempfile_in`, this gives the usual permissions, and errors without its own name.
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Ok(old) = fs::metadata(path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(bytes)?;
        Ok(Staged { file, path: path.into() })
    }

    pub fn commit(self) -> io::Result<()> {
        self.file.persist(self.path).map(drop).map_err(|error| error.error)
    }
}

/// Replaces a file in one step. A link is followed, and a pipe or a device is just written to.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match fs::metadata(path) {
        Ok(file) if !file.is_file() => fs::write(path, bytes),
        Ok(_) => Staged::new(&fs::canonicalize(path)?, bytes)?.commit(),
        Err(_) => Staged::new(path, bytes)?.commit(),
    }
}
