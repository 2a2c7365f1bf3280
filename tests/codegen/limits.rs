//! Programs that are larger than the machine in some way, and the stages of the pipeline.

use redgen::codegen::MOST_LIVE;
use redgen::compile::{CompileError, Options, compile, stage, stages};
use redgen::machine::{Config, Image};
use redgen::sim::{Outcome, Simulator};
use redgen::source::Source;

use crate::Stored;

const FIB: &str = "fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)\n";

fn build(text: &str, templates: u32, level: u8) -> Result<Image, CompileError> {
    let config = Config { templates, ..Config::default() };
    compile(&Source::from_text("t.fl", text), &config, &Options::at_level(level))
}

fn run(image: &Image) -> (String, Outcome) {
    let mut stored = Stored::default();
    let outcome = Simulator::new(image).run(&mut stored, 2_000_000);
    (stored.0.iter().map(|&byte| byte as u8 as char).collect(), outcome)
}

fn each(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

/// Checks the value of `program` for two sizes, and that its code grows little faster than it does.
fn scales(program: impl Fn(usize) -> String, value: impl Fn(usize) -> usize) {
    for level in [0, 2] {
        let [small, large] = [20, 200].map(|size| {
            let image = build(&program(size), 1 << 14, level).unwrap();
            assert_eq!(run(&image), (format!("{}\n", value(size)), Outcome::Done));
            image.words().len()
        });
        assert!(level > 0 || large < 25 * small, "{small} templates became {large}");
    }
}

fn triangle(size: usize) -> usize {
    (0..size).sum()
}

#[test]
fn many_arguments() {
    let program = |size| {
        let names = |turn| each(size, " ", |n| format!("x{}", (n + turn) % size));
        let (sum, values) =
            (each(size, " + ", |n| format!("x{n}")), each(size, " ", |n| n.to_string()));
        format!(
            "f k {} = if k == 0 then {sum} else f (k - 1) {}\nmain = f 3 {values}",
            names(0),
            names(7)
        )
    };
    scales(program, triangle);
}

#[test]
fn many_fields() {
    let program = |size| {
        let names = |turn| each(size, " ", |n| format!("x{}", (n + turn) % size));
        let values = each(size, " ", |n| n.to_string());
        format!(
            "f k (C {}) = if k == 0 then x0 else f (k - 1) (C {})\nmain = f 2 (C {values})",
            names(0),
            names(7)
        )
    };
    scales(program, |_| 14);
}

#[test]
fn many_live_variables() {
    let program = |size| {
        let bindings = each(size, "; ", |n| format!("x{n} = fib 1 * {n}"));
        let sum = |stride| each(size, " + ", |n| format!("x{}", n * stride % size));
        format!("{FIB}main = let {{ {bindings} }} in {} + {}", sum(1), sum(37))
    };
    scales(program, |size| 2 * triangle(size));
}

#[test]
fn many_constants() {
    let program = |size: usize| {
        let function = |n: usize| {
            let before = n.checked_sub(1).map_or("0".into(), |n| format!("f{n} 1"));
            format!("c{n} = fib 1 * {n}\nf{n} k = if k == 0 then c{n} + {before} else f{n} (k - 1)")
        };
        format!("{FIB}{}\nmain = f{} 1", each(size, "\n", function), size - 1)
    };
    scales(program, triangle);
}

/// Packing only by urgency would make chains of links, and code that grows with their length.
#[test]
fn many_constants_in_no_order() {
    let program = |size| {
        let constants = each(size, "\n", |n| format!("c{n} = fib 1 * {n}"));
        let step = |n| format!("add (c{n} + c{}) (", n * 37 % size);
        let (steps, end) = (each(size, "", step), ")".repeat(size));
        format!("{FIB}{constants}\nadd a b = a + b\nmain = {steps}0{end}")
    };
    scales(program, |size| 2 * triangle(size));
}

#[test]
fn too_many_live_variables_are_refused_with_a_place() {
    let names = each(MOST_LIVE + 1, " ", |n| format!("x{n}"));
    let text = format!("main = f\nf {names} = C {names}");
    let error = build(&text, 1 << 16, 0).unwrap_err().to_string();
    assert!(error.starts_with("t.fl:2:") && error.ends_with("past the limit of 2048"), "{error}");
}

#[test]
fn a_constant_is_collected_while_others_are_still_needed() {
    let text = "
from n = n : from (n + 1)
big = from 0
a = length [1 .. 3]
b = length [1 .. 4]
c = length [1 .. 5]
d = length [1 .. 6]
rest 0 = a + b + c + d
rest k = rest (k - 1)
skip 0 (x : _) = x
skip n (x : xs) = x `seq` skip (n - 1) xs
main = skip 30000 big + rest 2
";
    for level in 0..=2 {
        assert_eq!(run(&build(text, 2048, level).unwrap()), ("30018\n".into(), Outcome::Done));
    }
}

#[test]
fn the_default_of_a_large_family_takes_no_other_type() {
    let family = each(30, " | ", |n| format!("C{n}"));
    let program = |value| {
        format!("data T = {family}\nf C3 = 1\nf _ = 2\nmain = sum (map f [C3, C29, {value}])")
    };
    assert_eq!(run(&build(&program("C0"), 2048, 0).unwrap()).0, "5\n");
    let image = build(&program("True"), 2048, 0).unwrap();
    let (_, Outcome::Fault(fault)) = run(&image) else { panic!("True was taken for a T") };
    let function = &*image.place_of(fault).unwrap().function;
    assert_eq!((fault.kind.to_string().as_str(), function), ("type error", "f"));
}

#[test]
fn code_is_made_smaller_before_it_is_refused() {
    let text = "main = [(x, y) | x <- [1 .. 3], y <- words \"a b\", length y < x]";
    let fastest = build(text, 1 << 14, 2).unwrap();
    let smaller = build(text, fastest.words().len() as u32 - 1, 2).unwrap();
    assert_eq!(run(&smaller), run(&fastest));

    let error = build(text, 64, 2).unwrap_err();
    let CompileError::TooLarge { needed, limit: 64, .. } = error else { panic!("{error}") };
    let (excess, enough) = (needed - 64, needed.next_power_of_two());
    assert_eq!(
        error.to_string(),
        format!(
            "t.fl: the program needs {needed} templates, {excess} more than the 64 that the code \
             memory holds; try --templates {enough}"
        )
    );
    assert_eq!(run(&build(text, enough, 2).unwrap()), run(&fastest));
}

#[test]
fn the_busiest_code_stays_fast_in_a_memory_that_is_nearly_full() {
    let text = format!("{FIB}main = (fib 20, words \"a b\")");
    let image = |templates| build(&text, templates, 2).unwrap();
    let cycles = |image: &Image| {
        let mut simulator = Simulator::new(image);
        assert_eq!(simulator.run(&mut Stored::default(), 2_000_000), Outcome::Done);
        simulator.stats().cycles
    };
    let roomy = image(1 << 14);
    let [fastest, crowded] = [&roomy, &image(roomy.words().len() as u32 * 2 / 3)].map(cycles);
    assert!(crowded < fastest + fastest / 4, "{crowded} cycles in place of {fastest}");
}

/// Inlining adds a quarter to it. Guesses would double it.
#[test]
fn a_huge_program_gets_no_guesses() {
    let link = |n| format!("f{} x = if x > {n} then f{n} (x - 1) else f{n} x + 1", n + 1);
    let text = format!("f0 x = x\n{}\nmain = f3000 (ld32 0 0 id)", each(3000, "\n", link));
    let [plain, local] = [0, 1].map(|level| build(&text, 1 << 16, level).unwrap().words().len());
    assert!(local < plain + plain / 2, "{plain} templates became {local}");
}

#[test]
fn every_stage_prints_the_same_text_each_time() {
    let source = Source::from_text("t.fl", format!("{FIB}main = map fib [1 .. 9]"));
    let text =
        |name| stage(&source, &Config::default(), &Options::default(), name).map(|it| it.text);
    for name in stages() {
        let first = text(name).unwrap();
        assert!(first.contains("fib"), "{name}: {first}");
        assert_eq!(first, text(name).unwrap());
    }
    let json: serde_json::Value = serde_json::from_str(&text("json").unwrap()).unwrap();
    assert_eq!(json["templates"][0]["label"], "boot");
    assert!(matches!(text("parse"), Err(CompileError::UnknownStage(_))));
}
