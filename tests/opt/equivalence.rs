//! An optimised program does what the plain one does.

use redgen::machine::{Config, Overflow};
use redgen::opt::{Options, optimise};

use crate::interpreter::{Stop, interpret};
use crate::{pipelines, random, run_on};

/// `RANDOM_PROGRAMS` asks for a longer run.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("RANDOM_PROGRAMS").map_or(usual, |count| count.parse().unwrap())
}

#[test]
fn random_core_means_the_same_once_optimised() {
    let mut finished = 0;
    for seed in seeds(150) {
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
    assert!(finished > seeds(150).end / 2, "only {finished} programs got to the end");
}

#[test]
fn random_pipelines_print_the_same_once_optimised() {
    let config = Config { templates: 4096, heap: 1 << 16, stack: 1 << 16, ..Config::default() };
    let mut finished = 0;
    for seed in seeds(60) {
        let text = pipelines::program(seed);
        let options =
            Options { cps: seed % 3 != 0, strictness: seed % 7 != 0, ..Options::default() };
        let [plain, optimised] =
            [Options::at_level(0), options].map(|it| run_on(&config, &text, it));
        let seen = |run: &crate::Run| (run.output.clone(), run.fault.is_some());
        assert_eq!(seen(&optimised), seen(&plain), "seed {seed}:\n{text}");
        finished += u64::from(plain.fault.is_none());
    }
    assert!(finished > seeds(60).end / 2, "only {finished} programs got to the end");
}

/// Operands from a list are unknown to the compiler, so the core does the arithmetic.
#[test]
fn constant_folding_and_shifts_agree_with_the_core() {
    let numbers =
        ["-32767 - 1", "-32767", "-9", "-8", "-1", "0", "1", "2", "7", "8", "16", "16384", "32767"];
    let config =
        Config { int_width: 16, overflow: Overflow::Wrap, templates: 1 << 14, ..Config::default() };
    for op in ["+", "-", "*", "`div`", "`mod`", "`quot`", "`rem`", "`xor`", "`shiftL`", "`shiftR`"]
    {
        let divisors =
            numbers.iter().filter(|&&it| it != "0" || op.len() == 1 || op.contains("shift"));
        let row = |b| {
            let folded = numbers.map(|a| format!("({a}) {op} ({b})")).join(", ");
            format!("[{folded}], [a {op} ({b}) | a <- numbers]")
        };
        let rows: Vec<_> = divisors.map(row).collect();
        let text = format!(
            "import Data.Bits\nnumbers = [{}]\nmain = [{}]",
            numbers.join(", "),
            rows.join(", ")
        );
        let [plain, optimised] =
            [0, 2].map(|level| run_on(&config, &text, Options::at_level(level)));
        assert_eq!((optimised.output, optimised.fault), (plain.output, None), "{op}");
    }
}

#[test]
fn division_by_a_constant_agrees_with_the_divider() {
    let ranges = [
        (16, "[-20 .. 600] ++ [32700 .. 32767]"),
        (32, "[-20 .. 20] ++ [x + 6007 * y | y <- [1 .. 16], x <- [0 .. 200]]"),
        (64, "[x + 536870000 * y | y <- [0 .. 16], x <- [0 .. 200]]"),
    ];
    for (int_width, numbers) in ranges {
        for by in [3, 7, 10, 100] {
            let results = format!("(n `div` {by}, n `mod` {by}, n `quot` {by}, n `rem` {by})");
            let text = format!("main = mapM_ print [{results} | n <- {numbers}]");
            let config = Config { int_width, ..Config::default() };
            let [plain, optimised] = [0, 2].map(|it| run_on(&config, &text, Options::at_level(it)));
            assert_eq!((optimised.output, optimised.fault), (plain.output, None), "{text}");
        }
    }
}

/// Each list is a chain of thunks, of which only those before the first fault are demanded.
#[test]
fn a_speculated_thunk_faults_only_when_it_is_demanded() {
    let steps = [
        "a * 7",
        "a * (-7)",
        "a * a + 1",
        "(a + a + 1) `mod` 32767 + 20000",
        "100 `div` (a - 50)",
        "(a - 32767 - 3) `quot` (a - 3)",
        "if a > 3 then a + a else a + 1",
        "if a == 2 then [] else a * 3",
    ];
    for (step, overflow) in steps.iter().flat_map(|it| [(it, Overflow::Trap), (it, Overflow::Wrap)])
    {
        let text = format!(
            "chain n a = if n == 0 then [] else a : chain (n - 1) ({step})
main = do
  let chains = map (chain 30) [2, 50, -182, 4681, 4682]
  print (map length chains)
  mapM_ (mapM_ print) chains"
        );
        let config = Config { int_width: 16, overflow, ..Config::default() };
        let [plain, optimised] = [0, 2].map(|it| run_on(&config, &text, Options::at_level(it)));
        assert!(plain.output.starts_with("[30,30,30,30,30]\n2\n"), "{step}");
        assert_eq!((optimised.output, optimised.fault), (plain.output, plain.fault), "{step}");
    }
}
