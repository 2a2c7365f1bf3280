//! `redgen compile`

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use redgen::compile::{Stage, compile, stage, stages};

use super::console;
use super::program::ProgramArgs;
use super::report::Report;

/// Print a program's templates, or the program after a pass
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  redgen compile queens.hs\n  redgen compile queens.hs --emit json -o queens.json"
)]
pub struct Args {
    /// What to print
    #[arg(long, value_name = "STAGE", default_value = "templates")]
    #[arg(value_parser = PossibleValuesParser::new(stages()))]
    emit: String,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    program: ProgramArgs,
}

pub fn main(Args { emit, output, mut program }: Args) -> Result<()> {
    program.output = output.clone();
    let config = program.config(&program.board()?)?;
    let (source, options) = (program.source()?, program.options());
    let Stage { text, image } = stage(&source, &config, &options, &emit)?;
    if program.report.is_some() {
        let image = image.map_or_else(|| compile(&source, &config, &options), Ok)?;
        program.report(&Report::new(&image))?;
    }
    console::write(output.as_deref(), &text)
}
