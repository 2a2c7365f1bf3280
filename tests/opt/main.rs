//! The optimiser and the profiler.

#[path = "../codegen/interpreter.rs"]
mod interpreter;
#[path = "../codegen/random.rs"]
mod random;

use interpreter::{Stop, interpret};
use redgen::machine::{Config, Overflow};
use redgen::opt::{Options, optimise};

#[test]
fn random_core_means_the_same_once_optimised() {
    let count = std::env::var("RANDOM_PROGRAMS").map_or(150, |count| count.parse().unwrap());
    let mut finished = 0;
    for seed in 0..count {
        let overflow = if seed % 2 == 0 { Overflow::Wrap } else { Overflow::Trap };
        let config = Config { int_width: 16, overflow, ..Config::default() };
        let mut program = random::program(seed);
        let before = interpret(&program, &config);
        if before.1 == Err(Stop::TooLong) {
            continue;
        }
        let options = Options { cps: seed % 3 != 0, ..Options::default() };
        optimise(&mut program, &options, &config, &mut |_, _| {});
        assert_eq!(interpret(&program, &config), before, "seed {seed}");
        finished += u64::from(before.1.is_ok());
    }
    assert!(finished > count / 2, "only {finished} programs got to the end");
}
