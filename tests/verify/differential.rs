//! Random programs, on the oracle and on everything that is held to it.

use std::cell::Cell;
use std::fs;
use std::process::Command;

use fastrand::Rng;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestCaseError;
use proptest::{prop_assert, prop_assert_eq};
use redgen::compile::{Options, compile};
use redgen::cosim;
use redgen::devices::Bench;
use redgen::machine::{Config, FaultKind, Image, Overflow};
use redgen::sim::{Outcome, Simulator};
use redgen::source::Source;

use crate::oracle::{INPUT, Stop, interpret};
use crate::random::{Program, Programs};
use crate::term::{DECLARATIONS, Printer};
use crate::{in_lock_step, runner};

const MAX_CYCLES: u64 = 30_000_000;
/// Walking a larger heap at every template takes too long.
const LARGEST_CHECKED_HEAP: u32 = 256;

type Verdict = Result<(), TestCaseError>;

struct Expected {
    output: String,
    faults: bool,
}

impl Expected {
    /// A run that is short of memory need only be right as far as it got.
    fn judge(&self, outcome: Outcome, output: &[u8], setting: &str) -> Verdict {
        use FaultKind::{BlackHole, HeapExhausted, StackOverflow, TypeError};
        let output = String::from_utf8_lossy(output);
        match outcome {
            Outcome::Fault(fault) if matches!(fault.kind, HeapExhausted | StackOverflow) => {
                let whole = output.trim_end_matches(char::REPLACEMENT_CHARACTER);
                prop_assert!(self.output.starts_with(whole), "{output} with {setting}");
            }
            Outcome::Fault(fault) if matches!(fault.kind, BlackHole | TypeError) => {
                prop_assert!(false, "{} with {setting}", fault.kind);
            }
            _ => {
                let ended = (&*output, outcome != Outcome::Done);
                prop_assert_eq!(
                    ended,
                    (&*self.output, self.faults),
                    "{:?} with {}",
                    outcome,
                    setting
                );
                prop_assert!(!matches!(outcome, Outcome::CycleLimit(_)), "no end with {setting}");
            }
        }
        Ok(())
    }
}

#[derive(Default)]
struct Tally {
    programs: Cell<u64>,
    discarded: Cell<u64>,
    faulting: Cell<u64>,
    collections: Cell<u64>,
}

impl Tally {
    /// What the oracle says, unless the program is too long for it.
    fn expect(&self, program: &Program, overflow: Overflow) -> Option<Expected> {
        let (output, end) = interpret(&program.term, program.width, overflow == Overflow::Wrap);
        self.programs.update(|n| n + 1);
        if self.programs.get().is_multiple_of(5000) {
            self.report("so far");
        }
        self.faulting.update(|n| n + u64::from(end == Err(Stop::Fault)));
        self.discarded.update(|n| n + u64::from(end == Err(Stop::TooLong)));
        (end != Err(Stop::TooLong)).then_some(Expected { output, faults: end.is_err() })
    }

    fn report(&self, place: &str) {
        let [programs, discarded, faulting, collections] =
            [&self.programs, &self.discarded, &self.faulting, &self.collections].map(Cell::get);
        println!(
            "{place}: {programs} programs, {discarded} discarded, {faulting} with a fault, \
             {collections} collections"
        );
        assert!(discarded * 10 < programs && faulting * 2 < programs);
    }
}

fn any_options(rng: &mut Rng) -> Options {
    let (strictness, cps, prs) = (rng.bool(), rng.bool(), rng.bool());
    let growth = rng.choice([0, 25, 100]).unwrap();
    Options { strictness, cps, prs, growth, ..Options::at_level(rng.u8(..3)) }
}

fn build(program: &Program, config: &Config, options: &Options) -> Result<Image, TestCaseError> {
    let source = Source::from_text("random.fl", program.text());
    compile(&source, config, options).map_err(|error| TestCaseError::fail(error.to_string()))
}

/// Runs in the smallest heap, and then in larger ones until the program fits.
fn simulate(image: &Image, expected: &Expected, options: &Options, tally: &Tally) -> Verdict {
    let templates = Vec::from_iter(image.templates().into_iter().zip(image.notes().to_vec()));
    for heap in [64, 100, 256, 1024, 1 << 17] {
        let config = Config { heap, ..*image.config() };
        let image = Image::new(config, templates.clone());
        let (mut simulator, mut bench) = (Simulator::new(&image), Bench::new(INPUT, Vec::new()));
        if heap <= LARGEST_CHECKED_HEAP {
            simulator = simulator.checked();
        }
        let outcome = simulator.run(&mut bench, MAX_CYCLES);
        tally.collections.update(|n| n + simulator.stats().collections);
        expected.judge(outcome, &bench.output, &format!("{options:?} on {config:?}"))?;
        let short = [FaultKind::HeapExhausted, FaultKind::StackOverflow];
        if !matches!(outcome, Outcome::Fault(fault) if short.contains(&fault.kind)) {
            return Ok(());
        }
    }
    Err(TestCaseError::fail(format!("no memory is enough with {options:?}")))
}

#[test]
fn the_simulator_agrees_with_the_oracle() {
    let tally = Tally::default();
    let programs = Programs { widths: &[16, 32, 64], effects: true };
    let result = runner("PROGRAMS", 200).run(&programs, |program| {
        let mut rng = Rng::with_seed(!program.seed);
        let overflow = if rng.bool() { Overflow::Trap } else { Overflow::Wrap };
        let Some(expected) = tally.expect(&program, overflow) else { return Ok(()) };
        let (int_width, stack, templates) = (program.width, 1 << 20, 1 << 13);
        let config = Config { int_width, overflow, stack, templates, ..Config::default() };
        for options in (0..3).map(Options::at_level).chain([any_options(&mut rng)]) {
            simulate(&build(&program, &config, &options)?, &expected, &options, &tally)?;
        }
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure} after {} runs", tally.programs.get()));
    tally.report("simulator");
}

#[test]
fn the_rtl_agrees_with_the_oracle() {
    let tally = Tally::default();
    let cores = ["narrow", "scarce", "external", "wide"].map(crate::core);
    let programs = Programs { widths: &cores.map(|core| core.int_width), effects: true };
    let result = runner("RTL_PROGRAMS", 60).run(&programs, |program| {
        let mut rng = Rng::with_seed(!program.seed);
        let fitting = Vec::from_iter(cores.iter().filter(|core| core.int_width == program.width));
        let config = rng.choice(fitting).unwrap();
        let Some(expected) = tally.expect(&program, config.overflow) else { return Ok(()) };
        let mut options = if rng.bool() { Options::default() } else { any_options(&mut rng) };
        options.prs &= config.speculation;
        let image = build(&program, config, &options)?;
        let (seed, stalls, reset_after) = (rng.u32(..), rng.bool(), Some(rng.u64(..400)));
        let bench = cosim::Options { seed, stalls, reset_after, ..Default::default() };
        let run = in_lock_step(&image, &bench, INPUT, MAX_CYCLES)?;
        tally.collections.update(|n| n + run.stats.collections);
        expected.judge(run.outcome, &run.output, &format!("{options:?} on {config:?}"))
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
    tally.report("RTL");
}

#[test]
#[ignore = "needs GHC; scripts/campaign ghc"]
fn the_oracle_agrees_with_ghc() {
    let (tally, mut runner) = (Tally::default(), runner("PROGRAMS", 200));
    let mut module = format!(
        "{{-# LANGUAGE BangPatterns, ExtendedDefaultRules #-}}\n\
         import Control.Exception\nimport Data.Bits\nimport Data.Char\nimport Data.List (foldl')\n\
         default ([], Int)\n{DECLARATIONS}\
         say x = (evaluate (length x) >> putStrLn x) `catch` \\(SomeException _) -> putStrLn \"fault\"\n\
         main = do\n"
    );
    let mut cases = Vec::new();
    for _ in 0..runner.config().cases {
        let programs = Programs { widths: &[64], effects: false };
        let program = programs.new_tree(&mut runner).unwrap().current();
        let Some(expected) = tally.expect(&program, Overflow::Wrap) else { continue };
        module += &format!("  say (show {})\n", Printer { typed: true }.expression(&program.term));
        cases.push((program, if expected.faults { "fault\n".into() } else { expected.output }));
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("Sample.hs"), module).unwrap();
    let ran = Command::new("runghc").arg("Sample.hs").current_dir(&folder).output().unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    let printed = String::from_utf8(ran.stdout).unwrap();
    assert_eq!(printed.lines().count(), cases.len());
    for (line, (program, expected)) in printed.split_inclusive('\n').zip(cases) {
        assert_eq!(line, expected, "{program:?}");
    }
    tally.report("GHC");
}
