//! Arity raising: a definition that does no work before it gives a function takes that function's
//! parameters too. One that does work stays as it is, so the work is still shared; the specialiser
//! copies it for the calls that supply every argument at once.
//!
//! ```text
//! sum = foldl plus 0
//! ```
//! becomes
//! ```text
//! sum xs = foldl plus 0 xs
//! ```

use super::calls::CallGraph;
use crate::ir::build::{call, vars};
use crate::ir::{Expr, Program};

/// The most nodes of arguments that may be built again on every call.
const REBUILT: usize = 12;

/// Says whether any was raised.
pub fn raise_arities(program: &mut Program) -> bool {
    let mut changed = false;
    for global in CallGraph::new(program).order() {
        let body = &program[global].body;
        let Some((function, given)) = program.as_partial(body) else { continue };
        if [program.main, program.compare].contains(&global)
            || body.size() > REBUILT
            || !is_workless(program, body)
        {
            continue;
        }
        let (mut args, site) = (given.to_vec(), body.site);
        let missing = program[function].params[args.len()..].to_vec();
        let missing: Vec<_> = missing.into_iter().map(|param| program.namesake(param)).collect();
        args.extend(vars(&missing, site));
        program[global].params.extend(missing);
        program[global].body = call(function, args, site);
        changed = true;
    }
    changed
}

fn is_workless(program: &Program, expr: &Expr) -> bool {
    let mut workless = expr.is_atom() || program.is_value(expr);
    expr.for_each_child(|child| workless &= is_workless(program, child));
    workless
}
