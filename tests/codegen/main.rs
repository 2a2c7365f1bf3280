//! The code generator, against an interpreter and in snapshots.

mod interpreter;
mod limits;
mod listings;
mod random;

use interpreter::{Stop, interpret};
use redgen::codegen::{Budget, Generator, Runs};
use redgen::machine::{Config, Overflow};
use redgen::sim::{Devices, Outcome, Simulator};

#[derive(Default)]
struct Stored(Vec<i64>);

impl Devices for Stored {
    fn load(&mut self, _: i64, _: u64) -> Option<i64> {
        Some(-1)
    }

    fn store(&mut self, _: i64, value: i64, _: u64) -> bool {
        self.0.push(value);
        true
    }
}

#[test]
fn random_programs_do_what_the_interpreter_does() {
    let count = std::env::var("RANDOM_PROGRAMS").map_or(150, |count| count.parse().unwrap());
    let mut finished = 0;
    for seed in 0..count {
        let overflow = if seed % 2 == 0 { Overflow::Wrap } else { Overflow::Trap };
        let config =
            Config { int_width: 16, overflow, heap: 2048, templates: 1 << 13, ..Config::default() };
        let program = random::program(seed);
        program.verify().unwrap();
        let (expected, end) = interpret(&program, &config);
        if end == Err(Stop::TooLong) {
            continue;
        }
        let mut generator = Generator::new(&program, &config, seed % 5 != 0).unwrap();
        // Any counts will do: they may change the cycles, but never the meaning.
        generator.profile(|image| {
            let runs = |n: u64| Runs {
                all: (n * 7 + seed) % 11,
                on_thunks: (n * 7 + seed) % 11 * (n % 3) / 2,
            };
            (0..image.words().len() as u64).map(runs).collect()
        });
        for budget in [Budget::PLAIN, Budget::LADDER[0], Budget::SMALLEST] {
            let Ok(image) = generator.image(budget) else { continue };
            let mut stored = Stored::default();
            let outcome = Simulator::new(&image).run(&mut stored, 1_000_000);
            assert_eq!(stored.0, expected, "seed {seed}, {budget:?}: {outcome:?}");
            assert_eq!(
                outcome == Outcome::Done,
                end.is_ok(),
                "seed {seed}, {budget:?}: {outcome:?}"
            );
            finished += u64::from(end.is_ok());
        }
    }
    assert!(finished > 2 * count, "only {finished} runs got to the end");
}
