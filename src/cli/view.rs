//! `redgen view`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use indicatif::HumanCount;
use redgen::sim::Outcome;
use redgen::view::{Page, Recorder, Words};

use super::exit::Usage;
use super::program::ProgramArgs;
use super::report::{Report, Run};
use super::{console, runner};

/// Write a page that steps through a run, forward and back
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  redgen view fibs.hs -o fibs.html\n  \
                        redgen view queens.hs -O2 --from 50000 --cycles 2000")]
pub struct Args {
    /// The page, or - for standard output [default: NAME.html]
    #[arg(long, short, value_name = "FILE.html")]
    output: Option<PathBuf>,
    /// The first cycle to show
    #[arg(long, value_name = "CYCLE", default_value_t = 0)]
    from: u64,
    /// How many cycles to show. The run ends with them
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=200_000))]
    cycles: u64,
    #[command(flatten)]
    program: ProgramArgs,
}

pub fn main(Args { output, from, cycles, mut program }: Args) -> Result<()> {
    let stem = program.path.file_stem().filter(|&stem| stem != "-").unwrap_or("stdin".as_ref());
    let output = output.unwrap_or_else(|| format!("{}.html", stem.display()).into());
    program.output = Some(output.clone());
    let board = program.board()?;
    let (source, image) = program.image_to_watch(&board)?;
    let words = Words::new(&image, &source);
    let (end, limit) = (from.saturating_add(cycles), program.max_cycles.unwrap_or(u64::MAX));
    let (mut recorder, mut page) = (Recorder::new(&words, from..end), Page::new(&words));

    let is_printed = ["-", "/dev/stdout"].iter().any(|it| output.as_os_str() == *it);
    let echo: Box<dyn Write> =
        if is_printed { Box::new(io::sink()) } else { Box::new(io::stdout()) };
    let ending = runner::drive_to(echo, &board, end.min(limit), true, |devices, until| {
        Ok(recorder.run(devices, until, &mut |step| page.add(step)))
    })?;
    let goes_on = matches!(ending.outcome, Outcome::CycleLimit(_)) && end < limit;
    if matches!(ending.outcome, Outcome::CycleLimit(_)) && !goes_on {
        recorder.give_up(&mut |step| page.add(step));
    }
    let stats = recorder.simulator().stats();
    if page.steps() == 0 {
        bail!(Usage(match goes_on {
            true => "no step falls in these cycles; try a larger --cycles".into(),
            false => format!("the run ends after {} cycles; try a smaller --from", stats.cycles),
        }));
    }
    let steps = HumanCount(page.steps() as u64);
    console::write(
        Some(&output),
        &page.html(program.options().level, from..stats.cycles, goes_on),
    )?;
    if !is_printed {
        console::tell(format!("wrote {}: {steps} steps", output.display()));
    }
    if !goes_on {
        return runner::conclude(&program, &image, stats, ending);
    }
    console::tell(format!(
        "the run goes on; --from {} shows the next cycles",
        end.min(stats.cycles)
    ));
    let mut report = Report::new(&image);
    report.run = Some(Run::new(stats.cycles, Some(stats), None));
    program.report(&report).and(ending.console)
}
