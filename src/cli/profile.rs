//! `redgen profile`

use std::path::PathBuf;

use anyhow::{Context, Result};
use redgen::profile::{Cost, Profile};
use redgen::sim::Simulator;

use super::program::ProgramArgs;
use super::{console, runner};

/// Run a program, and show cycles and allocation by source function
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  redgen profile queens.hs\n  redgen profile queens.hs --flame queens.svg --max-cycles 1000000"
)]
pub struct Args {
    /// Also write a flame graph
    #[arg(long, short = 'o', value_name = "FILE.svg")]
    flame: Option<PathBuf>,
    #[command(flatten)]
    program: ProgramArgs,
}

pub fn main(Args { mut program, flame }: Args) -> Result<()> {
    program.output = flame.clone();
    let board = program.board()?;
    let image = program.image(&board)?;
    let mut simulator = Simulator::new(&image);
    let ending =
        runner::drive(&program, &board, |devices, until| Ok(simulator.run(devices, until)))?;
    let profile = Profile::new(&image, &simulator);
    // The files are wanted even if the tables cannot be printed.
    let printed = console::print(format!("\n{}\n{}", functions(&profile), activities(&profile)));
    if let Some(path) = flame.filter(|_| profile.total.cycles > 0) {
        let title = program.path.file_name().unwrap_or_default().to_string_lossy();
        let svg = profile.flame_graph(&title).context("cannot draw the flame graph")?;
        console::write(Some(&path), &svg)?;
    }
    runner::conclude(&program, &image, simulator.stats(), ending).and(printed)
}

fn percent(part: u64, whole: u64) -> String {
    if whole == 0 { "-".into() } else { format!("{:.1}%", 100.0 * part as f64 / whole as f64) }
}

fn functions(profile: &Profile) -> String {
    let row = |name: &str, file: &str, cost: Cost| {
        let tried = cost.speculated + cost.deferred;
        [
            name.to_string(),
            cost.cycles.to_string(),
            percent(cost.cycles, profile.total.cycles),
            cost.allocated.to_string(),
            tried.to_string(),
            percent(cost.speculated, tried),
            file.to_string(),
        ]
    };
    let heading =
        ["function", "cycles", "share", "nodes allocated", "speculations", "succeeded", "file"];
    let mut rows = vec![heading.map(String::from)];
    rows.extend(profile.by_function().into_iter().map(|(it, cost)| row(&it.name, &it.file, cost)));
    rows.push(row("total", "", profile.total));
    console::table(&rows)
}

fn activities(profile: &Profile) -> String {
    let mut rows = vec![["kind", "cycles", "share"].map(String::from)];
    rows.extend(profile.by_activity().into_iter().map(|(activity, cycles)| {
        [activity.to_string(), cycles.to_string(), percent(cycles, profile.total.cycles)]
    }));
    console::table(&rows)
}
