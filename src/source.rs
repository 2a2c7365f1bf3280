//! Source files, and positions in them.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The largest source file, in bytes.
pub const MAX_SOURCE_BYTES: usize = 4 << 20;

/// The text of one module, without a byte-order mark and with `\n` ending each line.
#[derive(Clone, Debug)]
pub struct Source {
    name: Arc<str>,
    text: Arc<str>,
    folder: PathBuf,
}

#[derive(Debug, thiserror::Error)]
pub enum SourceError {
    #[error("cannot read {name}: {reason}")]
    Unreadable { name: String, reason: io::Error },
    #[error("{name}:1:1: {}", too_large())]
    TooLarge { name: String },
    #[error("{name}:{line}:{column}: this is not UTF-8 text; save the file as UTF-8")]
    NotText { name: String, line: usize, column: usize },
}

pub(crate) fn too_large() -> String {
    format!("the file is over the limit of {} MiB", MAX_SOURCE_BYTES >> 20)
}

impl Source {
    /// Reads a file. The modules that it imports are looked for beside it.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Source, SourceError> {
        let path = path.as_ref();
        let name = path.display().to_string();
        let source = match File::open(path) {
            Ok(file) => Source::from_reader(name, file)?,
            Err(reason) => return Err(SourceError::Unreadable { name, reason }),
        };
        Ok(Source { folder: path.parent().unwrap_or(path).to_owned(), ..source })
    }

    /// Reads a stream, such as standard input, that messages will call `name`.
    pub fn from_reader(name: impl Into<String>, reader: impl Read) -> Result<Source, SourceError> {
        let name = name.into();
        let mut bytes = Vec::new();
        if let Err(reason) = reader.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes) {
            return Err(SourceError::Unreadable { name, reason });
        }
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(SourceError::TooLarge { name });
        }
        match str::from_utf8(&bytes) {
            Ok(text) => Ok(Source::from_text(name, text)),
            Err(error) => {
                let valid = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
                let line = valid.matches('\n').count() + 1;
                let column = valid.chars().rev().take_while(|&c| c != '\n').count() + 1;
                Err(SourceError::NotText { name, line, column })
            }
        }
    }

    /// The modules that this text imports are looked for in the current directory.
    pub fn from_text(name: impl AsRef<str>, text: impl AsRef<str>) -> Source {
        let text = text.as_ref();
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        Source { name: name.as_ref().into(), text: text.into(), folder: PathBuf::new() }
    }

    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    /// What the byte offsets of a [`Place`](crate::machine::Place) refer to.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }
}

/// A stretch of one of a program's files. Spans are ordered as they appear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
    pub line: u32,
    /// In characters.
    pub column: u32,
}

impl Span {
    pub fn start_of(file: u32) -> Span {
        Span { file, start: 0, end: 0, line: 1, column: 1 }
    }

    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }
}
