//! A primitive in a strict argument is computed before the call, and hands its result on, so it
//! needs no thunk and no speculation.
//!
//! ```text
//! sumAcc acc xs = case xs of { Nil -> acc; Cons x rest -> sumAcc (x + acc) rest }
//! ```
//! becomes
//! ```text
//! sumAcc acc xs = case xs of { Nil -> acc; Cons x rest -> (+') x acc sumAcc rest }
//! ```
//! where `(+') x acc sumAcc rest` is how `let !n = x + acc in sumAcc n rest` is shown.

use super::selectors::Selectors;
use super::strictness::{evaluate_early, hoist, is_primitive};
use crate::ir::{Printer, Program};

pub fn pass_continuations(program: &mut Program, selectors: &Selectors) {
    evaluate_early(program, selectors, |program, thunk, forced| {
        if is_primitive(thunk) {
            hoist(program, thunk, "n", forced);
        }
    });
}

pub fn show(program: &Program) -> String {
    let show = |global| Printer::new(program).with_continuations().definition(global);
    program.globals().map(show).collect::<Vec<_>>().join("\n")
}
