//! The language, from source text to what the reference simulator prints.

mod errors;
mod files;
mod limits;
mod meaning;
mod programs;
mod running;
mod state;

use redgen::compile::{Options, compile};
use redgen::devices::Bench;
use redgen::machine::{Config, FaultKind};
use redgen::sim::{Outcome, Simulator};
use redgen::source::Source;
use running::{MAX_CYCLES, Run};

const LEVELS: [u8; 3] = [0, 1, 2];

fn text(program: &str) -> Source {
    Source::from_text("test.fl", program)
}

fn run(source: &Source, config: &Config, level: u8, input: &[u8]) -> Run {
    Run::of(source, config, Options::at_level(level), input)
}

/// Asserts what `source` prints, at every level of optimisation.
#[track_caller]
fn check(source: &Source, config: &Config, input: &str, expected: &str) {
    for level in LEVELS {
        let Run { output, fault, .. } = run(source, config, level, input.as_bytes());
        let shown = format!("{} at -O{level}: {:.300}", source.name(), source.text());
        assert_eq!((&*output, fault), (expected, None), "{shown}");
    }
}

#[track_caller]
fn prints(program: &str, line: &str) {
    check(&text(program), &Config::default(), "", &format!("{line}\n"));
}

fn refusal(source: &Source) -> String {
    match redgen::lower::program(source, &Config::default()) {
        Ok(_) => panic!("accepted: {:.300}", source.text()),
        Err(errors) => errors.to_string(),
    }
}
