//! `redgen run`

use std::io::{self, LineWriter, Write};
use std::ops::Range;

use anyhow::{Context, Result};
use redgen::board::Board;
use redgen::sim::{Outcome, Simulator};
use redgen::view::{Recorder, Step, Words};

use super::console;
use super::program::ProgramArgs;
use super::runner::{conclude, drive, drive_to};

/// Run a program on the reference simulator
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    redgen run queens.hs --report figures.json\n  \
    echo 6*7 | redgen run calculator.hs\n  \
    redgen run fibs.hs --trace --cycles 200")]
pub struct Args {
    /// Tell each step on standard error, as `view` does on its page
    #[arg(long, help_heading = "Trace")]
    trace: bool,
    /// The first cycle to trace
    #[arg(long, value_name = "CYCLE", requires = "trace", help_heading = "Trace")]
    from: Option<u64>,
    /// How many cycles to trace [default: all]
    #[arg(long, value_name = "N", requires = "trace", help_heading = "Trace")]
    cycles: Option<u64>,
    #[command(flatten)]
    program: ProgramArgs,
}

pub fn main(Args { trace, from, cycles, program }: Args) -> Result<()> {
    let board = program.board()?;
    if trace {
        let from = from.unwrap_or(0);
        return traced(program, &board, from..from.saturating_add(cycles.unwrap_or(u64::MAX)));
    }
    let image = program.image(&board)?;
    let mut simulator = Simulator::new(&image);
    let ending = drive(&program, &board, |devices, until| Ok(simulator.run(devices, until)))?;
    conclude(&program, &image, simulator.stats(), ending)
}

fn traced(mut program: ProgramArgs, board: &Board, window: Range<u64>) -> Result<()> {
    let (source, image) = program.image_to_watch(board)?;
    let words = Words::new(&image, &source);
    let mut recorder = Recorder::new(&words, window);
    let (limit, mut lines) =
        (program.max_cycles.unwrap_or(u64::MAX), LineWriter::new(io::stderr()));
    let mut written = writeln!(lines, "{}", Step::HEADING);
    let ending = drive_to(io::stdout(), board, limit, false, |devices, until| {
        let outcome = recorder.run(devices, until, &mut |step| {
            if written.is_ok() {
                written = writeln!(lines, "{step}");
            }
        });
        std::mem::replace(&mut written, Ok(())).context("cannot write the trace")?;
        Ok(outcome)
    })?;
    if let Outcome::CycleLimit(_) = ending.outcome {
        recorder.give_up(&mut |step| console::tell(step));
    }
    conclude(&program, &image, recorder.simulator().stats(), ending)
}
