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
#[path = "../language/running.rs"]
mod running;
mod space;
mod verifier;

use redgen::compile::Options;
use redgen::machine::Config;
use redgen::source::Source;
use running::Run;

fn source(text: &str) -> Source {
    Source::from_text("test.fl", text)
}

fn run_on(config: &Config, text: &str, options: Options) -> Run {
    Run::of(&source(text), config, options, &[])
}

fn run(text: &str, options: Options) -> Run {
    run_on(&Config::default(), text, options)
}
