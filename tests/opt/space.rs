//! Long loops that must run in the default heap, of 8,192 nodes.

use redgen::compile::Options;
use redgen::machine::Config;

use crate::running::Run;
use crate::{run, source};

fn check(text: &str, output: &str) {
    let run = run(text, Options::default());
    assert_eq!((&*run.output, run.fault), (output, None), "{text}");
}

#[test]
fn lazy_accumulators_of_arithmetic_make_no_chains() {
    let last = (1..=20_000).fold(1, |a, x| (a * 3 + x) % 1009);
    let step = "step a x = (a * 3 + x) `mod` 1009";
    for main in [
        "print (last (scanl step 1 [1 .. 20000]))",
        "let loop i a = if i > 20000 then print a else loop (i + 1) (step a i) in loop 1 1",
        "print (snd (until ((> 20000) . fst) (\\(i, a) -> (i + 1, step a i)) (1, 1)))",
        "let as = 1 : zipWith step as [1 ..] in print (as !! 20000)",
        "do { r <- newIORef 1; mapM_ (modifyIORef r . flip step) [1 .. 20000]; readIORef r >>= print }",
    ] {
        check(&format!("import Data.IORef\n{step}\nmain = {main}"), &format!("{last}\n"));
    }
}

#[test]
fn accumulators_may_choose_and_may_read_other_arithmetic() {
    let text = "
stats []       total most = (total, most)
stats (x : xs) total most = stats xs (total + x * x) (max most x)
main = stats [i `mod` 10 | i <- [1 .. 20000]] 0 0";
    check(text, "(570000,9)\n");
}

#[test]
fn a_fold_over_lazy_input_is_strict() {
    let text = "main = interact (show . foldl (\\n word -> n + length word) 0 . words)";
    let input = "two words ".repeat(5000);
    let run = Run::of(&source(text), &Config::default(), Options::default(), input.as_bytes());
    assert_eq!((&*run.output, run.fault), ("40000", None));
}

#[test]
fn the_halves_of_a_lazy_pair_are_evaluated_in_their_turn() {
    check("main = let (a, b) = span (< 20000) [1 ..] in length a + head b", "39999\n");
}

#[test]
fn a_program_that_has_used_up_its_growth_still_makes_no_chains() {
    let line = |n| format!("sum (map (+ {n}) (filter (> {n}) (concatMap (\\x -> [x, {n}]) xs)))");
    let text = format!(
        "f xs = {}
go n a b = if n == 0 then a else go (n - 1) b ((a + b) `mod` 2)
main = f [] + f (tail [1]) + go 30001 0 1",
        (1..120).map(line).collect::<Vec<_>>().join(" + ")
    );
    check(&text, "1\n");
}
