//! Call by value: what is sure to be evaluated is evaluated at once, in place of a thunk.
//!
//! ```text
//! largest m xs = case xs of { Nil -> m; Cons x rest -> largest (max m x) rest }
//! ```
//! becomes
//! ```text
//! largest m xs = case xs of { Nil -> m; Cons x rest -> let !v = max m x in largest v rest }
//! ```
//!
//! An integer is an atom, so a function that is called this way is its own worker, and each call
//! is an inlined wrapper. A primitive is left to [`cps`](super::cps). Without that pass its
//! operands are evaluated, so that its speculation is sure to succeed.

use super::calls::CallGraph;
use super::demand::{Rewrite, Strictness};
use super::selectors::Selectors;
use super::terms::bind;
use crate::ir::build::{force_all, var};
use crate::ir::{Expr, Global, Kind, Program, Var};

/// Gives the analysis that it went by.
pub fn call_by_value(program: &mut Program, selectors: &Selectors, cps: bool) -> Strictness {
    evaluate_early(program, selectors, |program, thunk, forced| {
        if !is_primitive(thunk) {
            return hoist(program, thunk, "v", forced);
        } else if cps {
            return;
        }
        while let Kind::Case(case) = &mut thunk.kind {
            forced.push((case.binder, case.scrutinee.take()));
            *thunk = case.default.take().expect("it only evaluates");
        }
        thunk.for_each_child_mut(|operand| {
            if let Some(name) = operand.as_var() {
                hoist(program, operand, &program.variables[name.0 as usize].clone(), forced);
            }
        });
    })
}

/// Whether `expr` evaluates some operands, and then is a primitive.
pub fn is_primitive(mut expr: &Expr) -> bool {
    while let Kind::Case(case) = &expr.kind
        && let ([], Some(rest)) = (&case.alts[..], &case.default)
    {
        expr = rest;
    }
    matches!(expr.kind, Kind::Prim(..))
}

/// Evaluations to put before an expression, each with the variable that names its value.
pub type Forced = Vec<(Var, Expr)>;

/// Replaces `expr` by a variable that is evaluated beforehand.
pub fn hoist(program: &mut Program, expr: &mut Expr, name: &str, forced: &mut Forced) {
    let name = program.fresh(name);
    forced.push((name, std::mem::replace(expr, var(name, expr.site))));
}

/// Offers each thunk that is sure to be evaluated, and has no effect, to `take`.
pub fn evaluate_early(
    program: &mut Program,
    selectors: &Selectors,
    take: impl Fn(&mut Program, &mut Expr, &mut Forced),
) -> Strictness {
    let graph = CallGraph::new(program);
    let mut strictness = Strictness::of(program, &graph);
    program.for_each_body(|program, owner, body| {
        strictness
            .analyse(body, &mut Early { program, graph: &graph, selectors, owner, take: &take });
    });
    strictness
}

struct Early<'a, F> {
    program: &'a mut Program,
    graph: &'a CallGraph,
    selectors: &'a Selectors,
    owner: Global,
    take: &'a F,
}

impl<F: Fn(&mut Program, &mut Expr, &mut Forced)> Rewrite for Early<'_, F> {
    fn strict_children(&mut self, expr: &mut Expr, places: &[(usize, bool)]) {
        if let Kind::Let(name, bound, rest) = &mut expr.kind
            && self.selectors.pins(bound)
            && let Kind::Case(case) = &mut bound.kind
        {
            // The match is made now, but the field waits its turn. To evaluate the second half
            // of `span` first would be to build all of the first half.
            let field = &mut case.alts[0].body;
            *field = bind(*name, field.take(), rest.take());
            return *expr = bound.take();
        }
        let mut forced = Vec::new();
        for &(index, returned) in places {
            let thunk = match &mut expr.kind {
                Kind::Let(_, bound, _) => &mut **bound,
                _ => &mut expr.arguments_mut()[index],
            };
            let is_thunk = !thunk.is_atom() && !self.program.is_value(thunk);
            if is_thunk && !(returned && self.may_loop(thunk)) {
                (self.take)(self.program, thunk, &mut forced);
            }
        }
        *expr = force_all(forced, expr.take());
    }
}

impl<F> Early<'_, F> {
    /// Whether `thunk` may be the rest of a loop, which would take stack if it were awaited.
    fn may_loop(&self, thunk: &Expr) -> bool {
        let group = self.graph.group_of(self.owner);
        let mut found = false;
        thunk.for_each_leaf(&mut |leaf| {
            leaf.walk(&mut |expr| {
                found |= matches!(expr.kind, Kind::Global(it) if self.graph.group_of(it) == group)
            });
        });
        found
    }
}
