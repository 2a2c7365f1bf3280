//! `redgen cosim`

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use redgen::cosim::{Cosim, Engine, Options};
use redgen::machine::Config;
use redgen::rtl::{Files, core};
use strum::VariantNames;

use super::program::ProgramArgs;
use super::{console, runner};

/// Run the RTL in lock-step with the reference simulator
///
/// Prints and exits as `run` would, unless the two differ in some cycle.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    redgen cosim queens.hs\n  \
    redgen cosim queens.hs --simulator icarus --max-cycles 2000 --vcd waves.vcd")]
pub struct Args {
    /// What simulates the RTL
    #[arg(long, default_value = "verilator")]
    #[arg(value_parser = PossibleValuesParser::new(Engine::VARIANTS).try_map(|name| name.parse::<Engine>()))]
    simulator: Engine,
    /// Write the waves to this file
    #[arg(long, value_name = "FILE")]
    vcd: Option<PathBuf>,
    /// Chooses the core's random first state, and the stalls
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// Make the devices stall at random
    #[arg(long)]
    stalls: bool,
    /// First run for this many cycles, and reset the core
    #[arg(long, value_name = "N")]
    reset_after: Option<u64>,
    /// Take the core's Verilog from a folder that `redgen verilog` wrote with the same flags
    #[arg(long, value_name = "DIR")]
    rtl: Option<PathBuf>,
    #[command(flatten)]
    program: ProgramArgs,
}

pub fn main(args: Args) -> Result<()> {
    let Args { simulator: engine, vcd, seed, stalls, reset_after, rtl, mut program } = args;
    program.output = vcd.clone();
    let board = program.board()?;
    let image = program.image(&board)?;
    let rtl = rtl.map(|folder| read_core(&folder, image.config())).transpose()?;
    let options = Options { engine, vcd, seed, stalls, reset_after, rtl };

    let spinner = console::spinner();
    let on_build = || console::spin(&spinner, "Building this core with Verilator, once");
    let mut cosim = Cosim::start(&image, &options, on_build)?;
    drop(spinner);
    let ending = runner::drive(&program, &board, |devices, until| Ok(cosim.run(devices, until)?))?;
    cosim.finish()?;
    runner::conclude(&program, &image, cosim.reference().stats(), ending)
}

fn read_core(folder: &Path, config: &Config) -> Result<Files> {
    let read = |(name, _): (String, String)| {
        let path = folder.join(&name);
        let text =
            fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        Ok((name, text))
    };
    core::files(config)?.into_iter().map(read).collect()
}
