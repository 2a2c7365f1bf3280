//! Cheap eagerness: work that costs less than its thunk, and cannot fault, is done at once.
//!
//! ```text
//! f a b xs = Cons (let t = g a in Pair t t) (Cons (let !n = a + b in n - 1) xs)
//! ```
//! becomes
//! ```text
//! f a b xs = let t = g a in Cons (Pair t t) (Cons ((a + b) - 1) xs)
//! ```
//! where the pair is now a value, and the sum has the shape that the code generator speculates.

use super::effects::Effects;
use super::terms::bind_all;
use crate::ir::{Expr, Kind, Program, Var};

/// The most thunks that may be built early, for a value to take the place of one.
const MOST_THUNKS: usize = 2;
/// The most evaluations that are folded into one sum.
const MOST_STEPS: usize = 6;

pub fn be_eager(program: &mut Program) {
    let effects = Effects::of(program);
    program.for_each_body(|program, _, body| {
        body.rewrite(&mut |expr| {
            let mut floated = Vec::new();
            let thunks = match &mut expr.kind {
                Kind::Let(_, bound, _) => std::slice::from_mut(&mut **bound),
                _ => expr.arguments_mut(),
            };
            for thunk in thunks {
                if let Some(sum) = as_sum(thunk, &effects) {
                    *thunk = sum;
                }
                expose_value(program, thunk, &mut floated);
            }
            *expr = bind_all(floated, expr.take());
        })
    });
}

/// Takes the bindings from around a value.
fn expose_value(program: &Program, thunk: &mut Expr, floated: &mut Vec<(Var, Expr)>) {
    let (mut core, mut count) = (&*thunk, 0);
    while let Kind::Let(_, _, body) = &core.kind {
        (core, count) = (body, count + 1);
    }
    if count <= MOST_THUNKS && program.is_value(core) {
        while let Kind::Let(name, bound, body) = &mut thunk.kind {
            floated.push((*name, bound.take()));
            *thunk = body.take();
        }
    }
}

/// A few fast primitives in sequence, as one nested expression.
fn as_sum(expr: &Expr, effects: &Effects) -> Option<Expr> {
    let mut steps = Vec::new();
    let mut rest = expr;
    while let Kind::Case(case) = &rest.kind {
        let is_step =
            case.alts.is_empty() && !effects.in_scrutinee(case.binder) && steps.len() < MOST_STEPS;
        steps.push((case.binder, &case.scrutinee));
        rest = case.default.as_ref().filter(|_| is_step)?;
    }
    let is_sum = |it: &Expr| matches!(it.kind, Kind::Prim(prim, _) if prim.is_fast());
    if steps.is_empty() || !is_sum(rest) {
        return None;
    }
    let mut sum = rest.clone();
    for (name, value) in steps.into_iter().rev() {
        let mut uses = 0;
        sum.rewrite(&mut |it| {
            if it.kind == Kind::Var(name) {
                uses += 1;
                *it = value.clone();
            }
        });
        if uses == 0 || !(value.is_atom() || uses == 1 && is_sum(value)) {
            return None;
        }
    }
    let mut is_pure = true;
    sum.walk(&mut |it| match it.kind {
        Kind::Var(name) => is_pure &= !effects.in_variable(name),
        Kind::Global(constant) => is_pure &= !effects.in_call(constant),
        _ => {}
    });
    is_pure.then_some(sum)
}
