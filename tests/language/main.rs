//! The language, from source text to what the reference simulator prints.

mod errors;
mod files;
mod limits;
mod meaning;
mod programs;
mod state;

use redgen::compile::{Options, compile};
use redgen::devices::Bench;
use redgen::machine::{Config, FaultKind};
use redgen::sim::{Outcome, Simulator, Stats};
use redgen::source::Source;

const MAX_CYCLES: u64 = 50_000_000;
const LEVELS: [u8; 3] = [0, 1, 2];

struct Run {
    output: String,
    /// With the function that it names.
    fault: Option<(FaultKind, String)>,
    message: String,
    stats: Stats,
}

fn text(program: &str) -> Source {
    Source::from_text("test.fl", program)
}

fn run(source: &Source, config: &Config, level: u8, input: &[u8]) -> Run {
    let name = source.name();
    let image = compile(source, config, &Options::at_level(level))
        .unwrap_or_else(|error| panic!("{name} at -O{level}: {error}"));
    let (mut simulator, mut bench) = (Simulator::new(&image), Bench::new(input, Vec::new()));
    let fault = match simulator.run(&mut bench, MAX_CYCLES) {
        Outcome::Done => None,
        Outcome::Fault(fault) => {
            Some((fault.kind, image.place_of(fault).unwrap().function.to_string()))
        }
        Outcome::CycleLimit(_) => panic!("{name} does not end at -O{level}"),
    };
    let [output, message] = [bench.output, bench.message].map(|it| String::from_utf8(it).unwrap());
    Run { output, fault, message, stats: *simulator.stats() }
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
