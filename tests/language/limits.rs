//! Large programs compile, and those past a limit are refused.

use redgen::source::MAX_SOURCE_BYTES;
use redgen::syntax::MAX_NESTING;

use super::*;

fn each(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

#[track_caller]
fn large_prints(program: &str, value: usize) {
    let config = Config { templates: 1 << 16, ..Config::default() };
    check(&text(program), &config, "", &format!("{value}\n"));
}

#[test]
fn a_program_of_5000_lines() {
    let function = |n| {
        format!(
            "f{n} x\n  | x < {n} = next 2\n  | otherwise = next 1\n  where\n    next k = f{} (x + k)\n",
            n + 1
        )
    };
    large_prints(&(each(1000, function) + "f1000 x = x\nmain = f0 0"), 1000);
}

#[test]
fn long_literals_are_built_as_they_are_read() {
    let small = Config { templates: 1 << 16, heap: 1024, ..Config::default() };
    let list = format!("f x = sum [x{}]\nmain = f 1", each(2000, |n| format!(", {n}")));
    check(&text(&list), &small, "", "1999001\n");
    let letters = each(10_000, |n| char::from(b'a' + (n % 23) as u8).to_string());
    check(&text(&format!("main = putStr \"{letters}\"")), &small, "", &letters);
}

#[test]
fn long_chains() {
    large_prints(&(each(3000, |n| format!("f {n} = {}\n", n % 7)) + "main = f 2999"), 2999 % 7);
    large_prints(
        &format!("main = length ({}Nil{})", "Cons 1 (".repeat(2000), ")".repeat(2000)),
        2000,
    );
    large_prints(&format!("main = do\n{}  print 1", "  return ()\n".repeat(2000)), 1);
}

#[test]
fn matching_does_not_multiply_code() {
    let size = |rows: usize| {
        let row = |n| each(2 * rows, |it| if it % rows == n { "True " } else { "_ " }.into());
        let program = each(rows, |n| format!("f {}= {n}\n", row(n))) + "main = f";
        let core = redgen::lower::program(&text(&program), &Config::default()).unwrap();
        core.definitions.iter().find(|it| it.name == "f").unwrap().body.size()
    };
    assert!(size(40) < 11 * size(4));
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let past = 2 * MAX_NESTING;
    let programs = [
        format!("main = {}1{}", "(".repeat(past), ")".repeat(past)),
        format!("main = {}1", "1 + ".repeat(past)),
        format!("main = {}1", "\\x -> ".repeat(past)),
        format!("main = do {{ {} }}", "main; ".repeat(past)),
        format!("main = [1 | {}True]", "True, ".repeat(past)),
        format!("main = id{}", " 1".repeat(past)),
        format!("main = (1{})", ", 1".repeat(past)),
        format!("main = 1 where {}", each(past, |n| format!("x{n} = 1; "))),
        format!("main = case 1 of \"{}\" -> 1", "a".repeat(past)),
        format!("main {}", "| False = 1 ".repeat(past)),
        format!("main = 1 :: {}", "[".repeat(past)),
    ];
    for program in programs {
        assert!(
            refusal(&text(&program)).contains("past the limit of 10000 levels"),
            "{program:.40}"
        );
    }
    prints(&format!("main = {}1{}", "(".repeat(MAX_NESTING - 1), ")".repeat(MAX_NESTING - 1)), "1");
}

#[test]
fn a_lazy_pattern_past_the_limit_is_refused() {
    let program = format!("main = let [x{}] = [] in x", each(256, |n| format!(", x{n}")));
    assert!(refusal(&text(&program)).contains("at most 256 variables"));
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let endless = Source::from_reader("endless", std::io::repeat(b' ')).unwrap_err();
    assert!(endless.to_string().contains("limit of 4 MiB"));
    assert!(refusal(&text(&" ".repeat(MAX_SOURCE_BYTES + 1))).contains("limit of 4 MiB"));
}

#[test]
fn a_function_that_is_given_its_arguments_one_at_a_time() {
    let (params, sum) = (each(100, |n| format!(" x{n}")), each(100, |n| format!(" + x{n}")));
    let feed = "feed 0 g = g\nfeed n g = feed (n - 1) (g n)\nmain = feed 100 f";
    large_prints(&format!("f{params} = 0{sum}\n{feed}"), 5050);
}

#[test]
fn a_literal_that_no_core_could_hold_is_refused() {
    let count = 131_073;
    for literal in [format!("\"{}\"", "a".repeat(count)), format!("[{}0]", "0,".repeat(count - 1))]
    {
        let message = refusal(&text(&format!("main = {literal}")));
        assert!(message.contains(":1:8:") && message.contains("limit of 131072 elements"));
    }
}
