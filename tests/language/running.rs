//! Compiles a program and runs it to its end. The optimiser's tests use this too.

use redgen::compile::{Options, compile};
use redgen::devices::Bench;
use redgen::machine::{Config, FaultKind};
use redgen::profile::Profile;
use redgen::sim::{Outcome, Simulator, Stats};
use redgen::source::Source;

pub const MAX_CYCLES: u64 = 50_000_000;

#[allow(dead_code, reason = "each suite looks at some of these")]
pub struct Run {
    pub output: String,
    /// The kind of fault, and the function that it names.
    pub fault: Option<(FaultKind, String)>,
    /// What `error` was given.
    pub message: String,
    pub stats: Stats,
    pub profile: Profile,
    pub templates: usize,
}

impl Run {
    pub fn of(source: &Source, config: &Config, options: Options, input: &[u8]) -> Run {
        let what = || format!("{} with {options:?}:\n{:.3000}", source.name(), source.text());
        let image =
            compile(source, config, &options).unwrap_or_else(|it| panic!("{it}\n{}", what()));
        let (mut simulator, mut bench) = (Simulator::new(&image), Bench::new(input, Vec::new()));
        let fault = match simulator.run(&mut bench, MAX_CYCLES) {
            Outcome::Done => None,
            Outcome::Fault(it) => Some((it.kind, image.place_of(it).unwrap().function.to_string())),
            Outcome::CycleLimit(_) => panic!("does not end: {}", what()),
        };
        let [output, message] =
            [bench.output, bench.message].map(|it| String::from_utf8(it).unwrap());
        let (stats, profile) = (*simulator.stats(), Profile::new(&image, &simulator));
        Run { output, fault, message, stats, profile, templates: image.words().len() }
    }
}
