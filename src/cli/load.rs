//! `redgen load`

use std::io::{self, BufWriter};

use anyhow::{Result, bail};
use indicatif::HumanCount;
use redgen::compile::compile;
use redgen::link::{Ending, Link};
use redgen::sim::Outcome;

use super::console;
use super::exit::Usage;
use super::fault::Faulted;
use super::program::ProgramArgs;
use super::report::{Report, Run};

/// Send a program to a running board, and stay as its terminal
///
/// The board says which core it has, and the program is compiled for that. --board only chooses
/// the baud rate. Ctrl-C leaves the program running.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    redgen load queens.hs --port /dev/ttyUSB0\n  \
    redgen load queens.hs --port /dev/ttyS0 --board de2-115")]
pub struct Args {
    /// The board's serial port
    #[arg(long, value_name = "DEV")]
    port: String,
    /// The speed of the line [default: the board's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    baud: Option<u32>,
    #[command(flatten)]
    program: ProgramArgs,
}

pub fn main(Args { port, baud, program }: Args) -> Result<()> {
    if program.max_cycles.is_some() {
        bail!(Usage("a board has no cycle limit, so `load` cannot take --max-cycles".into()));
    }
    let (board, source) = (program.board()?, program.source()?);
    let spinner = console::spinner();
    console::spin(&spinner, format!("Loading through {port}"));
    let mut link = Link::open(&port, baud.unwrap_or(board.uart.baud))?;
    let identity = link.identify()?;
    if !program.accepts(identity.core) {
        let core = serde_json::to_string(&identity.core)?;
        bail!(
            "the flags ask for another core than the board's, which is {core}; `redgen build` makes one"
        );
    }
    let image = compile(&source, &identity.core, &program.options())?;
    let attempts = link.load(&image)?;
    drop(spinner);
    if attempts > 1 {
        console::tell(format!("warning: the line is noisy; loading took {attempts} attempts"));
    }

    let Ending { status, message, overrun } =
        link.attend(io::stdin(), &mut BufWriter::new(io::stdout()))?;
    if overrun {
        console::tell("warning: input overrun: the board lost some of the program's input");
    }
    let fault = Faulted::new(&image, status.fault.map_or(Outcome::Done, Outcome::Fault), &message);
    let mut report = Report::new(&image);
    report.run = Some(Run::new(status.cycles, None, fault.as_ref()));
    program.report(&report)?;
    let milliseconds = status.cycles as f64 / identity.khz as f64;
    console::tell(format!("{} cycles, {milliseconds:.3} ms", HumanCount(status.cycles)));
    fault.map_or(Ok(()), |fault| Err(fault.into()))
}
