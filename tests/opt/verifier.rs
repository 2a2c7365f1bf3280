//! The verifier, on Core that breaks a rule.

use redgen::machine::Config;

use crate::source;

#[test]
fn a_cell_may_be_passed_on_but_is_never_a_result() {
    let verify = |body: &str| {
        let text = format!("import Redgen.Primitive\nmain = {body}");
        redgen::lower::program(&source(&text), &Config::default()).unwrap().verify()
    };
    let with_cell = |rest| verify(&format!("let !c = newCell (Link 1 0 0 0) in {rest}"));
    assert_eq!(with_cell("readCell c `seq` Just c"), Ok(()));
    for rest in ["c", "Just (1 `seq` c)", "\\x -> c"] {
        assert!(with_cell(rest).unwrap_err().problem.contains("is a cell"), "{rest}");
    }
    assert!(verify("Just (newCell (Link 1 0 0 0))").unwrap_err().problem.contains("new cell"));
}
