//! Removes the parameters that a function never uses, and those that are always the same literal
//! or function.
//!
//! ```text
//! count step unused n = case n <= 0 of { True -> n; False -> count step unused (n - step) }
//! main = count 3 Nil 100
//! ```
//! becomes
//! ```text
//! count n = case n <= 0 of { True -> n; False -> count (n - 3) }
//! main = count 100
//! ```

use rustc_hash::FxHashMap;

use super::terms::{bind, retain};
use crate::ir::{Expr, Global, Kind, Program, Var, deep};

/// What the calls of a function pass for one parameter.
#[derive(Clone, PartialEq)]
enum Passed {
    Nothing,
    Always(Kind),
    Various,
    /// Some partial application stops short of it.
    Later,
}

struct Census<'a> {
    program: &'a Program,
    owner: Global,
    passed: FxHashMap<Global, Vec<Passed>>,
    /// Each variable's uses, apart from handing a parameter on to the next round of a loop.
    uses: FxHashMap<Var, usize>,
}

/// Says whether any was removed.
pub fn remove_arguments(program: &mut Program) -> bool {
    let mut census = Census {
        program,
        owner: program.main,
        passed: FxHashMap::default(),
        uses: FxHashMap::default(),
    };
    let live = program.reachable();
    for &global in &live {
        census.owner = global;
        census.expr(&program[global].body);
    }
    let Census { mut passed, uses, .. } = census;
    passed.remove(&program.compare);

    // For each function that loses a parameter, which of them stay.
    let mut kept = FxHashMap::default();
    for global in program.globals() {
        let Some(passed) = passed.get(&global) else { continue };
        let definition = &mut program[global];
        let needed = |(param, passed): (&Var, &Passed)| match passed {
            Passed::Later => true,
            Passed::Always(_) => false,
            _ => uses.contains_key(param),
        };
        let mut keep: Vec<_> = definition.params.iter().zip(passed).map(needed).collect();
        // Without parameters it would be a constant, whose value is kept.
        if !keep.contains(&true) {
            keep.last_mut().into_iter().for_each(|last| *last = true);
        }
        for ((&param, passed), _) in
            definition.params.iter().zip(passed).zip(&keep).filter(|(_, keep)| !**keep)
        {
            let value = if let Passed::Always(value) = passed { value.clone() } else { continue };
            definition.body = bind(param, value.at(definition.body.site), definition.body.take());
        }
        retain(&mut definition.params, &keep);
        kept.extend(keep.contains(&false).then_some((global, keep)));
    }
    for global in live {
        program[global].body.rewrite(&mut |expr| {
            if let Kind::App(head, args) = &mut expr.kind
                && let Kind::Global(function) = head.kind
                && let Some(keep) = kept.get(&function)
            {
                retain(args, keep);
                if args.is_empty() {
                    *expr = head.take();
                }
            }
        });
    }
    !kept.is_empty()
}

impl Census<'_> {
    fn expr(&mut self, expr: &Expr) {
        let Some((function, args)) = expr.as_call() else {
            expr.as_var().into_iter().for_each(|var| *self.uses.entry(var).or_default() += 1);
            return expr.for_each_child(|child| self.expr(child));
        };
        let params = &self.program[function].params;
        let is_handed_on = |owner, index: usize, arg: &Expr| {
            owner == function && params.get(index).is_some_and(|&param| arg.as_var() == Some(param))
        };
        let passed =
            self.passed.entry(function).or_insert_with(|| vec![Passed::Nothing; params.len()]);
        for (index, passed) in passed.iter_mut().enumerate() {
            *passed = match (args.get(index), &*passed) {
                (None, _) | (_, Passed::Later) => Passed::Later,
                (Some(arg), _) if is_handed_on(self.owner, index, arg) => continue,
                (Some(arg), Passed::Always(value)) if arg.kind == *value => continue,
                (Some(arg), Passed::Nothing) if arg.is_atom() && self.program.is_value(arg) => {
                    Passed::Always(arg.kind.clone())
                }
                _ => Passed::Various,
            };
        }
        for (index, arg) in args.iter().enumerate() {
            if !is_handed_on(self.owner, index, arg) {
                deep(|| self.expr(arg));
            }
        }
    }
}
