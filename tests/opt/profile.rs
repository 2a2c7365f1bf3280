//! The profiler.

use redgen::compile::Options;

use crate::run;

const TEXT: &str = "
fib n = if n < 2 then n else fib (n - 1) + fib (n - 2)
n <& m = if n > m then [] else n : (n + 1) <& m
main = let xs = 1 <& 50 in fib 15 + sum xs + length xs";

#[test]
fn every_cycle_has_a_kind_and_the_hot_function_comes_first() {
    let profile = run(TEXT, Options::default()).profile;
    let kinds: u64 = profile.by_activity().iter().map(|(_, cycles)| cycles).sum();
    assert_eq!(kinds, profile.total.cycles);
    let functions = profile.by_function();
    let (function, hottest) = functions[0];
    assert_eq!((&*function.name, hottest.allocated), ("fib", 0));
    assert!(hottest.cycles > profile.total.cycles * 3 / 4);
    let (_, list) = functions.iter().find(|(it, _)| it.name.contains("<&")).unwrap();
    assert!(list.allocated >= 49);
}

#[test]
fn functions_of_the_same_name_stay_apart() {
    let text = "digits 0 = 0\ndigits n = 1 + digits (n - 1)\nmain = print (digits 3)";
    let profile = run(text, Options::at_level(0)).profile;
    let namesakes = profile.by_function().into_iter().filter(|(it, _)| &*it.name == "digits");
    let mut is_library: Vec<_> =
        namesakes.map(|(it, _)| it.file.starts_with("<library>")).collect();
    is_library.sort();
    assert_eq!(is_library, [false, true]);
}

#[test]
fn names_stay_text_in_a_flame_graph_that_is_the_same_each_time() {
    let draw = || run(TEXT, Options::default()).profile.flame_graph("<b>&.fl").unwrap();
    let svg = draw();
    assert!(
        svg.contains("<title>fib (")
            && svg.contains("&lt;&amp;")
            && svg.contains("&lt;b&gt;&amp;.fl")
    );
    assert!(!svg.contains("<&") && !svg.contains("<b>"));
    assert_eq!(svg, draw());
}
