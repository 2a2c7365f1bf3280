//! Standard output, standard error and progress. None of it panics when a pipe is closed.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_ref()).and_then(|()| out.flush()).context("cannot write the output")
}

/// A line on standard error.
pub fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Writes a file whole, or without a path prints the text.
pub fn write(path: Option<&Path>, text: &str) -> Result<()> {
    // Standard output may be a file, which must be added to and not replaced.
    match path.filter(|path| *path != "-" && *path != "/dev/stdout") {
        Some(path) if path == "/dev/stderr" => Ok(io::stderr().write_all(text.as_bytes())?),
        Some(path) => redgen::staged::write(path, text.as_bytes())
            .with_context(|| format!("cannot write {}", path.display())),
        None => print(text),
    }
}

/// Shows, on a terminal only, once it has a message. It is wiped when dropped.
pub fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
    ProgressBar::new_spinner()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
        .with_finish(ProgressFinish::AndClear)
}

pub fn spin(spinner: &ProgressBar, message: impl Into<String>) {
    spinner.set_message(message.into());
    spinner.enable_steady_tick(Duration::from_millis(120));
}

/// Rows with their columns lined up.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let width = |n: usize| rows.iter().map(|row| row[n].chars().count()).max().unwrap_or(0);
    let line = |row: &[String; N]| {
        let cells = row.iter().enumerate().map(|(n, cell)| format!("{cell:0$}  ", width(n)));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}
