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
use redgen::source::SourceError;
use redgen::tools::{self, ToolError};
use redgen::virtual_board::VirtualBoardError;

use super::console;
use super::fault::Faulted;

const WRONG_INPUT: u8 = 1;
const WRONG_USAGE: u8 = 2;
const FAULT: u8 = 3;
const MISMATCH: u8 = 4;
const TOOL_OR_BOARD: u8 = 5;
const INTERRUPTED: u8 = 130;

/// A mistake in the command that clap cannot see.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

pub fn handle_interrupts() {
    // Without a handler the signal still ends this process, only not the tools.
    let _ = ctrlc::set_handler(|| {
        tools::interrupt();
        // Time for a command that was waiting on a tool to end by itself, and wipe its progress.
        thread::sleep(Duration::from_millis(100));
        process::exit(INTERRUPTED.into());
    });
}

/// Tells the user of any error, and gives the exit code.
pub fn code(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    if tools::interrupted() {
        return INTERRUPTED.into();
    }
    let code = code_of(&error);
    if code == WRONG_INPUT && error.chain().any(is_closed_pipe) {
        // Whoever was reading has all that they want.
        return ExitCode::SUCCESS;
    }
    // These start with their place in a file.
    let placed = code == FAULT
        || matches!(
            error.downcast_ref(),
            Some(SourceError::NotText { .. } | SourceError::TooLarge { .. })
        )
        || matches!(
            error.downcast_ref(),
            Some(CompileError::Source(_) | CompileError::TooManyVariables(_))
        );
    let text = format!("{}{error:#}", if placed { "" } else { "error: " });
    console::tell(text.trim_end());
    code.into()
}

fn code_of(error: &anyhow::Error) -> u8 {
    let outside = error.is::<ToolError>()
        || matches!(error.downcast_ref(), Some(CosimError::Tool(_)))
        || matches!(error.downcast_ref(), Some(BuildError::Tool(_)))
        || matches!(error.downcast_ref(), Some(VirtualBoardError::Tool(_)))
        || error.downcast_ref().is_some_and(|it| !matches!(it, LinkError::Console(_)));
    match error.downcast_ref() {
        Some(CosimError::Mismatch(_)) => MISMATCH,
        _ if outside => TOOL_OR_BOARD,
        _ if error.is::<Usage>() => WRONG_USAGE,
        _ if error.is::<Faulted>() => FAULT,
        _ => WRONG_INPUT,
    }
}

fn is_closed_pipe(error: &(dyn Error + 'static)) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe)
}
