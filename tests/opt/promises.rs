//! What the optimiser is sure to achieve, and what it must never do.

use redgen::compile::Options;
use redgen::machine::{Config, FaultKind};

use crate::passes::{emit, example};
use crate::{run, run_on};

fn switches(prs: bool, strictness: bool, cps: bool) -> Options {
    Options { prs, strictness, cps, ..Options::default() }
}

/// Runs at every level, and gives the output and fault that they agree on.
fn at_every_level(text: &str) -> (String, Option<(FaultKind, String)>) {
    let [plain, local, full] = [0, 1, 2].map(|level| {
        let run = run(text, Options::at_level(level));
        (run.output, run.fault)
    });
    assert_eq!(local, plain, "{text}");
    assert_eq!(full, plain, "{text}");
    plain
}

#[test]
fn cps_hands_a_sum_to_the_recursive_call() {
    let text = emit(&example("cps"), "cps", switches(false, true, true));
    assert!(text.contains("(+') x acc sumAcc xs"), "{text}");
    assert!(text.contains("(+') n 1 fromTo m"), "{text}");
}

#[test]
fn cps_builds_no_thunk_for_an_addition() {
    let allocated = |cps| {
        let run = run(&example("cps"), switches(false, true, cps));
        assert_eq!(run.output, "1001112\n");
        run.profile.total.allocated
    };
    // One node for each of the 1,010 cells, which is first the thunk for its list.
    assert!(allocated(true) <= 1020, "{}", allocated(true));
    assert!(allocated(false) >= 2000, "{}", allocated(false));
}

#[test]
fn strictness_makes_every_speculation_succeed() {
    let text = "
sumAcc acc []       = acc
sumAcc acc (x : xs) = sumAcc (x + acc) xs
squares n = if n == 0 then [] else n * n : squares (n - 1)
main = let xs = squares 100 in sumAcc 0 xs + length xs";
    let options = |it| Options { without: Some("speculate"), ..switches(true, it, false) };
    let deferred = |strictness| run(text, options(strictness)).profile.total;
    assert_eq!(deferred(true).deferred, 0);
    assert!(deferred(true).allocated + 90 < deferred(false).allocated);
}

#[test]
fn signatures_stop_at_an_effect() {
    let text = emit(&example("strictness"), "strictness", Options::default());
    assert!(text.contains("-- largest !m !n\n"), "{text}");
    assert!(text.contains("-- countDown !n k (has effects)\n"), "{text}");
}

#[test]
fn a_fused_pipeline_allocates_nothing() {
    let run = run(&example("fuse"), Options::default());
    assert_eq!((&*run.output, run.profile.total.allocated), ("7500\n", 0));
}

#[test]
fn printing_a_result_costs_no_more_than_returning_it() {
    let work = "
best m []       = m
best m (x : xs) = if x < 0 then error \"negative\" else best (max m (x * x `mod` 97)) xs
work n = foldl (+) 0 [best 0 [1 .. k] | k <- [1 .. n]]
";
    let cycles =
        |main: &str| run(&format!("{work}main = {main}"), Options::default()).profile.total.cycles;
    let returned = cycles("work 100");
    for main in
        ["emitInt (work 100) (emit '\\n' 0)", "putStr \"is \" >> mapM_ (print . work) [100]"]
    {
        assert!(cycles(main) < returned + returned / 50, "{main}: {} and {returned}", cycles(main));
    }
}

#[test]
fn data_is_compared_once_for_all_three_outcomes() {
    let text = "
order x y = if x < y then -1 else if x > y then 1 else 0
main = let word = replicate 500 'a' in sum [order word (word ++ end) | end <- [[], []]]";
    let cycles = |text: &str| run(text, Options::default()).profile.total.cycles;
    let once = cycles(&text.replace("x > y", "False"));
    assert!(cycles(text) < once + once / 10, "{} and {once}", cycles(text));
}

#[test]
fn a_benchmark_is_not_run_by_the_compiler() {
    let text = "fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)\nmain = fib 15";
    assert!(run(text, Options::default()).profile.total.cycles > 2000);
}

#[test]
fn self_application_does_not_hang_the_inliner() {
    let text = "w x = x x\nthree f = f . f . f\nk n = if n > 0 then n else w w + three three three three k 0\nmain = sum (map k [1 .. 9])";
    assert_eq!(at_every_level(text), ("45\n".into(), None));
}

#[test]
fn work_before_a_lambda_stays_shared() {
    let text = "
staged n = let m = emit '!' (n + 1) in \\y -> m + y
table = staged 1
main = sum (map (staged 2) [1, 2, 3]) + table 1 + table 2";
    assert_eq!(at_every_level(text).0, "!!22\n");
}

#[test]
fn a_constant_is_evaluated_once_wherever_its_user_is_inlined() {
    let text = "c = emit '!' 1\nf x = c + x\na = f 1\nb = f 2\nmain = a + b + a + b";
    assert_eq!(at_every_level(text).0, "!10\n");
}

#[test]
fn a_loop_through_a_strict_argument_takes_no_stack() {
    let text = "
skip n k = if n == 0 then k else skip (n - 1) k
loop n = if n == 0 then 7 else skip 2 (loop (n - 1))
main = loop 9000";
    assert_eq!(at_every_level(text), ("7\n".into(), None));
}

#[test]
fn an_operand_needs_no_thunk_or_frame_for_its_update() {
    let text = "tall n = if n == 0 then 0 else abs (tall (n - 1) + 1)\nmain = tall 1900";
    assert_eq!(run(text, Options::at_level(1)).output, "1900\n");
}

#[test]
fn faults_name_the_function_as_written() {
    let cases = [
        ("half n = 10 `div` n\nmain = sum (map half [2, 1, 0])", FaultKind::DivisionByZero, "half"),
        ("big n = n + 2147483647\nmain = big 1", FaultKind::Overflow, "big"),
        ("twice n = n * 2\nmain = sum (map twice [1, 2000000000])", FaultKind::Overflow, "twice"),
        (
            "go (x : xs) = if x > 5 then x else go xs\nmain = go (map (+ 1) [1 .. 3])",
            FaultKind::FailedMatch,
            "go",
        ),
        ("same x = x + 0\nmain = same True", FaultKind::TypeError, "same"),
        ("same b = if b then True else False\nmain = same 3 + 1", FaultKind::TypeError, "same"),
        ("first (a, _) = a\nmain = first [1] + 1", FaultKind::TypeError, "first"),
    ];
    for (text, kind, function) in cases {
        assert_eq!(at_every_level(text).1, Some((kind, function.into())), "{text}");
    }
}

#[test]
fn unboxing_leaves_alone_what_is_shown_or_never_matched() {
    let text = "
table n env = if n == 0 then env else table (n - 1) ((n, n) : env)
find k ((j, v) : rest) = if j == k then v else find k rest
spin n p = if n == 0 then 0 else case p of (a, b) -> a + spin (n - 1) (b, a)
main = let t = table 2 [] in (find 2 t, t, map (\\n -> spin n undefined) [0])";
    assert_eq!(at_every_level(text).0, "(2,[(1,1),(2,2)],[0])\n");
}

#[test]
fn a_program_that_would_outgrow_the_code_memory_is_optimised_less() {
    let line = |n| format!("sum (map (+ {n}) (filter (> {n}) (concatMap (\\x -> [x, {n}]) xs)))");
    let text = format!(
        "f xs = {}\nmain = sum [f [1 .. n] | n <- [1 .. 9]]",
        (1..9).map(line).collect::<Vec<_>>().join(" + ")
    );
    let roomy = run(&text, Options::default());
    let templates = run(&text, Options::at_level(0)).templates.min(roomy.templates - 1) as u32;
    let tight = run_on(&Config { templates, ..Config::default() }, &text, Options::default());
    assert_eq!((tight.output, tight.fault), (roomy.output, None));
    let size = |growth| emit(&text, "optimised", Options { growth, ..Options::default() }).len();
    assert!(size(0) < size(100));
}
