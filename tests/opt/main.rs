//! The optimiser and the profiler.

mod equivalence;
#[path = "../codegen/interpreter.rs"]
mod interpreter;
mod passes;
mod pipelines;
mod profile;
mod promises;
#[path = "../codegen/random.rs"]
mod random;

use std::io;

use redgen::compile::{Options, compile};
use redgen::devices::Bench;
use redgen::machine::{Config, FaultKind};
use redgen::profile::Profile;
use redgen::sim::{Outcome, Simulator};
use redgen::source::Source;

struct Run {
    output: String,
    /// The kind of fault, and the function that it names.
    fault: Option<(FaultKind, String)>,
    profile: Profile,
    templates: usize,
}

fn source(text: &str) -> Source {
    Source::from_text("test.fl", text)
}

fn run_on(config: &Config, text: &str, options: Options) -> Run {
    let image =
        compile(&source(text), config, &options).unwrap_or_else(|it| panic!("{it}\n{text}"));
    let mut simulator = Simulator::new(&image);
    let mut bench = Bench::new(io::empty(), Vec::new());
    let fault = match simulator.run(&mut bench, 5_000_000) {
        Outcome::Done => None,
        Outcome::Fault(it) => Some((it.kind, image.place_of(it).unwrap().function.to_string())),
        Outcome::CycleLimit(_) => panic!("does not end with {options:?}:\n{text}"),
    };
    Run {
        output: String::from_utf8(bench.output).unwrap(),
        fault,
        profile: Profile::new(&image, &simulator),
        templates: image.words().len(),
    }
}

fn run(text: &str, options: Options) -> Run {
    run_on(&Config::default(), text, options)
}
