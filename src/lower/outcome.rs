//! A cheap guess at what `main` gives, so that a program carries only the printer that it needs.
//!
//! The guess follows tail positions alone. A function's summary lists the parameters that it may
//! return, so an accumulator or a continuation keeps the kind that each caller gives it.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Con, Definition, Expr, Global, Kind, Prim, Var};

/// Past these, the answer is [`Outcome::Anything`], which is always safe.
const MAX_DEPTH: usize = 20_000;
const MAX_ROUNDS: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    #[default]
    Never,
    Number,
    Action,
    Anything,
}

#[derive(Clone, Default, PartialEq)]
struct Summary {
    outcome: Outcome,
    /// Parameters whose values may be the result.
    params: BTreeSet<Var>,
}

impl Summary {
    fn of(outcome: Outcome) -> Summary {
        Summary { outcome, params: BTreeSet::new() }
    }

    fn or(mut self, mut other: Summary) -> Summary {
        let outcome = match (self.outcome, other.outcome) {
            (Outcome::Never, either) | (either, Outcome::Never) => either,
            (one, other) if one == other => one,
            _ => return Summary::of(Outcome::Anything),
        };
        self.params.append(&mut other.params);
        Summary { outcome, ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Named {
    Global(Global),
    Local(Var),
}

struct Analysis<'a> {
    definitions: &'a [Option<Definition>],
    action: Con,
    bound: FxHashMap<Var, &'a Expr>,
    params: FxHashSet<Var>,
    summaries: FxHashMap<Named, Summary>,
    visited: FxHashSet<Named>,
    changed: bool,
    depth: usize,
}

/// What `main` gives, where `action` is the constructor of `IO`.
pub fn of_main(definitions: &[Option<Definition>], main: Global, action: Con) -> Outcome {
    let mut analysis = Analysis {
        definitions,
        action,
        bound: FxHashMap::default(),
        params: FxHashSet::default(),
        summaries: FxHashMap::default(),
        visited: FxHashSet::default(),
        changed: false,
        depth: 0,
    };
    for _ in 0..MAX_ROUNDS {
        analysis.visited.clear();
        let summary = analysis.call(Named::Global(main), &[]);
        if !std::mem::take(&mut analysis.changed) {
            return summary.outcome;
        }
    }
    Outcome::Anything
}

impl<'a> Analysis<'a> {
    fn expr(&mut self, expr: &'a Expr) -> Summary {
        if self.depth == MAX_DEPTH {
            return Summary::of(Outcome::Anything);
        }
        self.depth += 1;
        let summary = match &expr.kind {
            Kind::Int(_) | Kind::Char(_) => Summary::of(Outcome::Number),
            Kind::Prim(prim, _) if !prim.is_comparison() && !matches!(prim, Prim::Slot(_)) => {
                Summary::of(Outcome::Number)
            }
            Kind::Con(con, _) if *con == self.action => Summary::of(Outcome::Action),
            Kind::Con(..) | Kind::Prim(..) | Kind::Lam(..) => Summary::of(Outcome::Anything),
            // The body of a join is counted where it is defined.
            Kind::Fail(_) | Kind::Jump(..) => Summary::default(),
            Kind::Var(_) | Kind::Global(_) => self.apply(expr, &[]),
            Kind::App(head, args) => self.apply(head, args),
            Kind::Let(var, bound, body) => {
                self.bound.insert(*var, bound);
                self.expr(body)
            }
            Kind::LetRec(bindings, body) => {
                self.bound.extend(bindings.iter().map(|(var, bound)| (*var, bound)));
                self.expr(body)
            }
            Kind::Case(case) => {
                self.bound.insert(case.binder, &case.scrutinee);
                self.any_of(case.alts.iter().map(|alt| &alt.body).chain(&case.default))
            }
            Kind::Join(join) => self.any_of([&join.body, &join.scope].into_iter()),
        };
        self.depth -= 1;
        summary
    }

    fn any_of(&mut self, exprs: impl Iterator<Item = &'a Expr>) -> Summary {
        exprs.fold(Summary::default(), |summary, expr| summary.or(self.expr(expr)))
    }

    fn apply(&mut self, head: &'a Expr, args: &'a [Expr]) -> Summary {
        match head.kind {
            Kind::Var(param) if args.is_empty() && self.params.contains(&param) => {
                Summary { outcome: Outcome::Never, params: [param].into() }
            }
            Kind::Var(local) => self.call(Named::Local(local), args),
            Kind::Global(global) => self.call(Named::Global(global), args),
            _ => Summary::of(Outcome::Anything),
        }
    }

    fn definition(&self, named: Named) -> Option<(&'a [Var], &'a Expr)> {
        match named {
            Named::Global(global) => {
                self.definitions[global.0 as usize].as_ref().map(|it| (&it.params[..], &it.body))
            }
            Named::Local(local) => self.bound.get(&local).map(|&bound| match &bound.kind {
                Kind::Lam(params, body) => (&params[..], &**body),
                _ => (&[][..], bound),
            }),
        }
    }

    fn call(&mut self, named: Named, args: &'a [Expr]) -> Summary {
        let Some((params, body)) = self.definition(named).filter(|it| it.0.len() == args.len())
        else {
            return Summary::of(Outcome::Anything);
        };
        if self.visited.insert(named) {
            self.params.extend(params);
            let found = self.expr(body);
            let known = self.summaries.entry(named).or_default();
            let joined = known.clone().or(found);
            self.changed |= joined != *known;
            *known = joined;
        }
        let mut summary = self.summaries.get(&named).cloned().unwrap_or_default();
        let returned = params.iter().zip(args).filter(|(param, _)| summary.params.remove(param));
        let returned: Vec<_> = returned.map(|(_, arg)| arg).collect();
        summary.or(self.any_of(returned.into_iter()))
    }
}
