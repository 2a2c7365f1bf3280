//! What every command shares that simulates a program: the console, the progress and the report.

use std::io::{self, BufWriter, IsTerminal, StdinLock, StdoutLock, Write};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::HumanCount;
use redgen::board::Board;
use redgen::devices::Bench;
use redgen::machine::Image;
use redgen::sim::{Outcome, Stats};

use super::console;
use super::fault::Faulted;
use super::program::ProgramArgs;
use super::report::{Report, Run};

/// The cycles between looks at the console and the clock. They double while a slice is `QUICK`,
/// since one simulator is thousands of times slower than another.
const SLICES: RangeInclusive<u64> = 1 << 8..=1 << 16;
const QUICK: Duration = Duration::from_millis(50);
/// How long a run is silent before it shows its progress.
const SILENCE: Duration = Duration::from_secs(2);

pub type Terminal<W = StdoutLock<'static>> = Bench<StdinLock<'static>, BufWriter<W>>;

/// How a run came to an end.
pub struct Ending {
    pub outcome: Outcome,
    /// What the program gave to `error`.
    message: Vec<u8>,
    /// If the console failed, as a closed pipe does, the run went no further.
    pub console: Result<()>,
}

/// Runs a program on the terminal, a slice of cycles at a time. `advance` is as
/// [`redgen::sim::Simulator::run`].
pub fn drive(
    program: &ProgramArgs,
    board: &Board,
    advance: impl FnMut(&mut Terminal, u64) -> Result<Outcome>,
) -> Result<Ending> {
    drive_to(io::stdout().lock(), board, program.max_cycles.unwrap_or(u64::MAX), true, advance)
}

/// The same with any output and limit of cycles, and with or without showing `progress`.
pub fn drive_to<W: Write>(
    output: W,
    board: &Board,
    limit: u64,
    progress: bool,
    mut advance: impl FnMut(&mut Terminal<W>, u64) -> Result<Outcome>,
) -> Result<Ending> {
    let mut devices = Bench::new(io::stdin().lock(), BufWriter::new(output));
    devices.khz = board.clock()?.khz();
    let (mut spinner, start) = (progress.then(console::spinner), Instant::now());
    // Progress would write over a program's text on the same terminal.
    let shared = io::stdout().is_terminal();
    let (mut until, mut slice) = (0, *SLICES.start());
    loop {
        until = limit.min(until + slice);
        let before = Instant::now();
        let outcome = advance(&mut devices, until)?;
        slice = if before.elapsed() < QUICK { slice * 2 } else { slice / 2 };
        slice = slice.clamp(*SLICES.start(), *SLICES.end());
        if shared && devices.used_console {
            spinner.take();
        }
        let console = devices.flush().context("cannot use the console");
        if until == limit || !matches!(outcome, Outcome::CycleLimit(_)) || console.is_err() {
            return Ok(Ending { outcome, message: devices.message, console });
        }
        if let Some(spinner) = spinner.as_ref().filter(|_| start.elapsed() > SILENCE) {
            spinner.set_message(format!("{} cycles", HumanCount(until)));
        }
    }
}

/// Writes the report of a simulated run, and fails if the program or the console did.
pub fn conclude(program: &ProgramArgs, image: &Image, stats: &Stats, ending: Ending) -> Result<()> {
    let Ending { outcome, message, console } = ending;
    let mut fault = Faulted::new(image, outcome, &message);
    if let (Some(fault), Outcome::CycleLimit(_), Err(_)) = (&mut fault, outcome, &console) {
        fault.name = "console closed".into();
    }
    let mut report = Report::new(image);
    report.run = Some(Run::new(stats.cycles, Some(stats), fault.as_ref()));
    program.report(&report)?;
    console?;
    fault.map_or(Ok(()), |fault| Err(fault.into()))
}
