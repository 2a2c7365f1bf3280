//! `redgen place`

use std::path::PathBuf;

use anyhow::Result;

use super::console;

/// Improve nextpnr's placement on an ECP5
///
/// This is the one step of `build` for which a design's Makefile needs redgen.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  redgen place build/placed.json -o build/annealed.json")]
pub struct Args {
    /// What `nextpnr-ecp5 --no-route --write` wrote
    placed: PathBuf,
    /// Where to write the input for `nextpnr-ecp5 --no-pack`
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The same seed gives the same placement
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
}

pub fn main(args: Args) -> Result<()> {
    let spinner = console::spinner();
    console::spin(&spinner, "Improving the placement");
    Ok(redgen::bitstream::anneal(&args.placed, &args.output, args.seed)?)
}
