//! How the process ends: the message, the exit code, and Ctrl-C.

use std::error::Error;
use std::io;
use std::process::{self, ExitCode};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use redgen::bitstream::BuildError;
use redgen::compile::CompileError;
use redgen::cosim::CosimError;
use redgen::link::LinkError;
use redgen::tools::{self, ToolError};
use redgen::virtual_board::VirtualBoardError;

use super::console;
use super::fault::Faulted;

const INTERRUPTED: u8 = 130;

/// A mistake in the command that clap cannot see.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

pub fn handle_interrupts() {
    // Without a handler the signal still ends this process, only not the tools.
    let _ = ctrlc::set_handler(|| {
        tools::interrupt();
        // Time for a command that was waiting on a tool to remove its temporary files.
        thread::sleep(Duration::from_millis(100));
        process::exit(INTERRUPTED.into());
    });
}

pub fn code(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    if tools::interrupted() {
        return INTERRUPTED.into();
    }
    let code = match error.downcast_ref() {
        Some(CosimError::Mismatch(_)) => 4,
        Some(CosimError::Tool(_)) => 5,
        _ if error.is::<Usage>() => 2,
        _ if error.is::<Faulted>() => 3,
        _ if error.is::<ToolError>() => 5,
        _ if matches!(error.downcast_ref(), Some(BuildError::Tool(_))) => 5,
        _ if matches!(error.downcast_ref(), Some(VirtualBoardError::Tool(_))) => 5,
        _ if !matches!(error.downcast_ref(), None | Some(LinkError::Console(_))) => 5,
        // Whoever was reading has all that they want.
        _ if error.chain().any(is_closed_pipe) => return ExitCode::SUCCESS,
        _ => 1,
    };
    // What starts with its place in a file has its own form.
    let placed = code == 3 || matches!(error.downcast_ref(), Some(CompileError::Source(_)));
    let text = format!("{}{error:#}", if placed { "" } else { "error: " });
    console::tell(text.trim_end());
    code.into()
}

fn is_closed_pipe(error: &(dyn Error + 'static)) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe)
}
