//! `redgen run`, and the loop that every command shares which runs a program.

use std::io::{self, BufWriter, IsTerminal, LineWriter, StdinLock, StdoutLock, Write};
use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::HumanCount;
use redgen::board::Board;
use redgen::devices::Bench;
use redgen::machine::Image;
use redgen::sim::{Outcome, Simulator, Stats};
use redgen::view::{Recorder, Step, Words};

use super::console;
use super::program::ProgramArgs;
use super::report::{Faulted, Report, Run};

/// Cycles between looks at the console and the clock.
const SLICE: u64 = 1 << 16;
/// How long a run is silent before it shows its progress.
const SILENCE: Duration = Duration::from_secs(2);

pub type Terminal<W = StdoutLock<'static>> = Bench<StdinLock<'static>, BufWriter<W>>;

/// Run a program on the reference simulator
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  redgen run queens.hs --report figures.json\n  echo 6*7 | redgen run calculator.hs\n  redgen run fibs.hs --trace --cycles 200"
)]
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
    let (outcome, message) =
        drive(&program, &board, |devices, until| Ok(simulator.run(devices, until)))?;
    conclude(&program, &image, simulator.stats(), outcome, &message)
}

fn traced(mut program: ProgramArgs, board: &Board, window: Range<u64>) -> Result<()> {
    let (source, image) = program.image_to_watch(board)?;
    let words = Words::new(&image, &source);
    let mut recorder = Recorder::new(&words, window);
    let (limit, mut lines) =
        (program.max_cycles.unwrap_or(u64::MAX), LineWriter::new(io::stderr()));
    let mut written = writeln!(lines, "{}", Step::HEADING);
    let (outcome, message) = drive_to(io::stdout(), board, limit, false, |devices, until| {
        let outcome = recorder.run(devices, until, &mut |step| {
            if written.is_ok() {
                written = writeln!(lines, "{step}");
            }
        });
        std::mem::replace(&mut written, Ok(())).context("cannot write the trace")?;
        Ok(outcome)
    })?;
    if let Outcome::CycleLimit(_) = outcome {
        recorder.give_up(&mut |step| console::tell(step));
    }
    conclude(&program, &image, recorder.simulator().stats(), outcome, &message)
}

/// Runs a program on the terminal, a slice of cycles at a time. `advance` is as
/// [`Simulator::run`]. Gives the outcome, and the message of `error`.
pub fn drive(
    program: &ProgramArgs,
    board: &Board,
    advance: impl FnMut(&mut Terminal, u64) -> Result<Outcome>,
) -> Result<(Outcome, Vec<u8>)> {
    drive_to(io::stdout().lock(), board, program.max_cycles.unwrap_or(u64::MAX), true, advance)
}

/// The same with any output and limit of cycles, and with or without showing `progress`.
pub fn drive_to<W: Write>(
    output: W,
    board: &Board,
    limit: u64,
    progress: bool,
    mut advance: impl FnMut(&mut Terminal<W>, u64) -> Result<Outcome>,
) -> Result<(Outcome, Vec<u8>)> {
    let mut devices = Bench::new(io::stdin().lock(), BufWriter::new(output));
    devices.khz = board.clock()?.khz();
    let (mut spinner, start) = (progress.then(console::spinner), Instant::now());
    // Progress would write over a program's text on the same terminal.
    let shared = io::stdout().is_terminal();
    let mut until = 0;
    loop {
        until = limit.min(until + SLICE);
        let outcome = advance(&mut devices, until)?;
        if shared && devices.used_console {
            spinner.take();
        }
        devices.flush().context("cannot use the console")?;
        if until == limit || !matches!(outcome, Outcome::CycleLimit(_)) {
            return Ok((outcome, devices.message));
        }
        if let Some(spinner) = spinner.as_ref().filter(|_| start.elapsed() > SILENCE) {
            spinner.set_message(format!("{} cycles", HumanCount(until)));
        }
    }
}

/// Writes the report of a simulated run, and fails if the program did.
pub fn conclude(
    program: &ProgramArgs,
    image: &Image,
    stats: &Stats,
    outcome: Outcome,
    message: &[u8],
) -> Result<()> {
    let fault = Faulted::new(image, outcome, message);
    let mut report = Report::new(image);
    report.run = Some(Run::new(stats.cycles, Some(stats), fault.as_ref()));
    program.report(&report)?;
    fault.map_or(Ok(()), |fault| Err(fault.into()))
}
