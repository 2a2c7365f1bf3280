//! `redgen place`

use std::path::PathBuf;

use anyhow::Result;

/// Improve nextpnr's placement on an ECP5-85F: the step of `build` that a design's Makefile needs
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  redgen place build/placed.json -o build/annealed.json")]
pub struct Args {
    /// What `nextpnr-ecp5 --no-route --write` wrote
    placed: PathBuf,
    /// Where to write the input for `nextpnr-ecp5 --no-pack`
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
}

pub fn main(args: Args) -> Result<()> {
    Ok(redgen::bitstream::anneal(&args.placed, &args.output, args.seed)?)
}
