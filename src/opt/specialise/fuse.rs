//! Deforestation: a function that consumes what another produces is fused with it, so that the
//! structure between them is never built. It works on any recursive functions and any data.
//!
//! ```text
//! sum acc xs = case xs of { Nil -> acc; Cons y ys -> sum (acc + y) ys }
//! upTo a b = case a <= b of { False -> Nil; True -> Cons a (upTo (a + 1) b) }
//! total n = sum 0 (upTo 1 n)
//! ```
//! becomes
//! ```text
//! sum@upTo acc a b = case a <= b of { False -> acc; True -> sum@upTo (acc + a) (a + 1) b }
//! total n = sum@upTo 0 1 n
//! ```
//!
//! A consumer that starts with a case on the argument moves into the producer's branches. Any
//! other that uses the argument at most once makes the producer's call where it needs it. Either
//! way every evaluation happens in the same order as before.

use super::pattern::Pattern;
use super::{Goal, Key, Specialiser};
use crate::ir::build::{call, var, vars};
use crate::ir::{Expr, Global, Kind, Var, deep};
use crate::opt::Pass;
use crate::opt::terms::bind_all;

impl Specialiser<'_, '_> {
    pub(super) fn on_producer(&mut self, consumer: Global, args: &[Expr]) -> Option<(Key, Global)> {
        (0..args.len()).find_map(|index| {
            let program = &*self.optimiser.program;
            let (producer, its_args) = program.as_saturated(&args[index])?;
            let (profile, definition) = (&self.profiles[consumer], &program[consumer]);
            let usage = profile.params[index];
            let is_first = program.first_matched(consumer) == Some(index);
            let may_peel = self.peel
                && self.under_way.is_empty()
                && self.profiles[producer].group < self.owner;
            let fuses = self.optimiser.options.runs(Pass::Fuse)
                && profile.recursive
                && !usage.accumulates
                && !(usage.matched && self.profiles[producer].obstructs && !may_peel)
                && (usage.matched || self.profiles[producer].recursive)
                && (is_first || most_uses(&definition.body, definition.params[index]) == 1);
            let mut patterns = vec![Pattern::Hole; args.len()];
            patterns[index] = Pattern::Call(producer, its_args.len());
            fuses.then(|| self.copy_for(self.key(consumer, patterns), Goal::Fusion))?
        })
    }

    /// Moves a consumer into the branches of the argument that it starts with.
    pub(super) fn enter_argument(&mut self, expr: &mut Expr) -> Option<()> {
        let program = &mut *self.optimiser.program;
        let (consumer, args) = program.as_saturated(expr)?;
        let index = program.first_matched(consumer)?;
        if !matches!(args[index].kind, Kind::Case(_) | Kind::Let(..) | Kind::Join(_)) {
            return None;
        }
        let mut named = Vec::new();
        let mut body = expr.arguments_mut()[index].take();
        for arg in expr.arguments_mut().iter_mut().filter(|it| !it.is_atom() && !it.is_failure()) {
            let name = program.fresh("t");
            named.push((name, std::mem::replace(arg, var(name, arg.site))));
        }
        for_each_result(&mut body, |leaf| {
            let mut consumed = expr.clone();
            consumed.arguments_mut()[index] = leaf.take();
            *leaf = consumed;
        });
        *expr = bind_all(named, body);
        Some(())
    }

    /// The body of `consumer args`, where the argument at `index` is a call and all else is atoms.
    pub(super) fn fuse(&mut self, consumer: Global, mut args: Vec<Expr>, index: usize) -> Expr {
        let program = &mut *self.optimiser.program;
        let produced = args[index].take();
        if program.first_matched(consumer) != Some(index) {
            let (mut params, mut body) = program.unfold(consumer);
            let param = params.remove(index);
            args.remove(index);
            self.outline_cases(consumer, &mut body, param);
            body.rewrite(&mut |expr| {
                if expr.kind == Kind::Var(param) {
                    *expr = produced.clone();
                }
            });
            return bind_all(params.into_iter().zip(args), body);
        }
        let (producer, its_args) = produced.as_call().expect("the argument is a call");
        let (params, mut body) = program.unfold(producer);
        for_each_result(&mut body, |leaf| {
            let mut args = args.clone();
            args[index] = leaf.take();
            *leaf = if matches!(args[index].kind, Kind::Con(..)) {
                let (params, body) = program.unfold(consumer);
                bind_all(params.into_iter().zip(args), body)
            } else {
                call(consumer, args, leaf.site)
            };
        });
        bind_all(params.into_iter().zip(its_args.to_vec()), body)
    }

    /// Makes each case on `param` a function of its own, which starts with that case.
    fn outline_cases(&mut self, consumer: Global, body: &mut Expr, param: Var) {
        body.rewrite(&mut |expr| {
            let Kind::Case(case) = &expr.kind else { return };
            if case.scrutinee.as_var() != Some(param) || case.alts.is_empty() || jumps_out(expr) {
                return;
            }
            let program = &mut *self.optimiser.program;
            let (mut params, site) = (expr.free_vars(), expr.site);
            let args = vars(&params, site);
            let mut body = expr.take();
            program.rename(&mut params, &mut body);
            let rest = program.define(program[consumer].name.clone(), params, body);
            self.profiles.add(program, &[rest], self.profiles[consumer].group, true);
            *expr = call(rest, args, site);
        });
    }
}

fn for_each_result(expr: &mut Expr, mut visit: impl FnMut(&mut Expr)) {
    expr.for_each_leaf_mut(&mut |leaf| {
        if !matches!(leaf.kind, Kind::Jump(..) | Kind::Fail(_)) {
            visit(leaf);
        }
    });
}

/// The most times that any one path names `var`.
fn most_uses(expr: &Expr, var: Var) -> usize {
    deep(|| match &expr.kind {
        Kind::Var(name) => usize::from(*name == var),
        Kind::Case(case) => {
            let branches = case.branches().map(|branch| most_uses(branch, var));
            most_uses(&case.scrutinee, var) + branches.max().unwrap_or(0)
        }
        _ => {
            let mut uses = 0;
            expr.for_each_child(|child| uses += most_uses(child, var));
            uses
        }
    })
}

fn jumps_out(expr: &Expr) -> bool {
    let (mut labels, mut found) = (Vec::new(), false);
    expr.walk(&mut |it| match &it.kind {
        Kind::Join(join) => labels.push(join.label),
        Kind::Jump(label, _) => found |= !labels.contains(label),
        _ => {}
    });
    found
}
