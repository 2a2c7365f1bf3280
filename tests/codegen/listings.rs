//! What the code generator makes of small programs, without the optimiser's help.

use redgen::codegen::{Budget, Generator, Runs};
use redgen::machine::{Config, Image};
use redgen::sim::Simulator;
use redgen::source::Source;

use crate::Stored;

/// The code for `main` alone, without what prints its value.
fn image(text: &str, budget: Budget, trial: bool) -> Image {
    let config = Config::default();
    let mut program = redgen::lower::program(&Source::from_text("t.fl", text), &config).unwrap();
    program.main = program.globals().find(|&global| program[global].name == "main").unwrap();
    let mut generator = Generator::new(&program, &config, budget != Budget::PLAIN).unwrap();
    if trial {
        generator.profile(|image| {
            run(image)
                .counts()
                .iter()
                .map(|it| Runs { all: it.runs, on_thunks: it.thunks })
                .collect()
        });
    }
    generator.image(budget).unwrap()
}

fn run(image: &Image) -> Simulator {
    let mut simulator = Simulator::new(image);
    simulator.run(&mut Stored::default(), 100_000);
    assert_eq!(simulator.outcome(), Some(redgen::sim::Outcome::Done));
    simulator
}

fn listing(text: &str) -> String {
    image(text, Budget::LADDER[0], false).listing()
}

const COUNT: &str = "
upTo a b = if a > b then [] else a : upTo (a + 1) b
count n [] = n
count n (_ : xs) = count (n + 1) xs
main = count 0 (upTo 1 100)
";

#[test]
fn plain_code_has_a_template_for_each_part_of_a_function() {
    insta::assert_snapshot!(image(COUNT, Budget::PLAIN, false).listing());
}

#[test]
fn calls_merge_and_tests_take_side_exits() {
    insta::assert_snapshot!(listing(COUNT));
}

#[test]
fn a_function_value_has_an_entry_for_each_number_of_arguments() {
    insta::assert_snapshot!(listing("first f x = f x x\nmain = first"));
}

#[test]
fn a_cycle_takes_one_template_and_a_selection_is_marked() {
    insta::assert_snapshot!(listing(
        "main = let { xs = 1 : ys; ys = 2 : xs; p = f xs } in (case p of (a, _) -> a) : []\nf x = (x, x)"
    ));
}

#[test]
fn what_does_not_fit_goes_in_links() {
    insta::assert_snapshot!(listing(
        "f (C a b c d e g) = C g a b c d e\ng x = [f x]\nmain = g (C 1 2 3 4 5 6)"
    ));
}

#[test]
fn a_busy_call_takes_no_cycle_to_push_or_to_return() {
    let text = "
second (_ : x : _) = x
walk [] = 0
walk (xs : rest) = case second xs of { True -> walk rest; False -> 1 }
main = walk (replicate 1000 [True, True])
";
    let cycles = |trial| run(&image(text, Budget::LADDER[0], trial)).stats().cycles;
    let saved = cycles(false) - cycles(true);
    assert!(saved > 1900, "a thousand calls saved only {saved} cycles");
}
