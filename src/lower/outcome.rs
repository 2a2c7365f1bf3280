//! A cheap guess at what `main` gives, so that a program carries only the printer that it needs.
//!
//! The guess follows tail positions alone. A function's summary lists the parameters that it may
//! return or tail-call, so an accumulator or a continuation keeps the kind that its caller gives.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Con, Definition, Expr, Global, Kind, Var};

/// Past this, the answer is [`Outcome::Anything`], which is always safe.
const MAX_STEPS: usize = 50_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    /// It faults or loops.
    #[default]
    Never,
    Number,
    Action,
    Anything,
}

#[derive(Clone, Default, PartialEq)]
struct Summary {
    outcome: Outcome,
    /// Parameters that may give the result, each when applied to this many arguments.
    params: BTreeSet<(Var, usize)>,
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

/// Something that has a summary.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Named {
    Global(Global),
    Local(Var),
    Lambda(Var),
}

/// Repeated from `main` until no summary changes.
struct Analysis<'a> {
    definitions: &'a [Option<Definition>],
    action: Con,
    bound: FxHashMap<Var, &'a Expr>,
    lambdas: FxHashMap<Var, &'a Expr>,
    params: FxHashSet<Var>,
    summaries: FxHashMap<Named, Summary>,
    visited: FxHashSet<Named>,
    changed: bool,
    fuel: usize,
}

/// What `main` gives, where `action` is the constructor of `IO`.
pub fn of_main(definitions: &[Option<Definition>], main: Global, action: Con) -> Outcome {
    let mut analysis = Analysis {
        definitions,
        action,
        bound: FxHashMap::default(),
        lambdas: FxHashMap::default(),
        params: FxHashSet::default(),
        summaries: FxHashMap::default(),
        visited: FxHashSet::default(),
        changed: false,
        fuel: MAX_STEPS,
    };
    while analysis.fuel > 0 {
        analysis.visited.clear();
        let summary = analysis.call(Named::Global(main), &[], 0);
        if !std::mem::take(&mut analysis.changed) {
            return summary.outcome;
        }
    }
    Outcome::Anything
}

impl<'a> Analysis<'a> {
    fn gives_up(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel == 0
    }

    fn expr(&mut self, expr: &'a Expr) -> Summary {
        if self.gives_up() {
            return Summary::of(Outcome::Anything);
        }
        match &expr.kind {
            Kind::Int(_) | Kind::Char(_) => Summary::of(Outcome::Number),
            Kind::Prim(prim, _) if prim.gives_number() => Summary::of(Outcome::Number),
            Kind::Con(con, _) if *con == self.action => Summary::of(Outcome::Action),
            Kind::Con(..) | Kind::Prim(..) | Kind::Lam(..) => Summary::of(Outcome::Anything),
            // The body of a join is counted where it is defined.
            Kind::Fail(_) | Kind::Jump(..) => Summary::default(),
            Kind::Var(_) | Kind::Global(_) => self.apply(expr, &[], 0),
            Kind::App(head, args) => self.apply(head, args, 0),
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
                self.any_of(case.branches())
            }
            Kind::Join(join) => self.any_of([&join.body, &join.scope].into_iter()),
        }
    }

    fn any_of(&mut self, exprs: impl Iterator<Item = &'a Expr>) -> Summary {
        exprs.fold(Summary::default(), |summary, expr| summary.or(self.expr(expr)))
    }

    /// `head` applied to `args`, and then to `more` that are unknown.
    fn apply(&mut self, head: &'a Expr, args: &'a [Expr], more: usize) -> Summary {
        match &head.kind {
            _ if self.gives_up() => Summary::of(Outcome::Anything),
            Kind::Var(param) if self.params.contains(param) => {
                Summary { outcome: Outcome::Never, params: [(*param, args.len() + more)].into() }
            }
            Kind::Var(local) => self.call(Named::Local(*local), args, more),
            Kind::Global(global) => self.call(Named::Global(*global), args, more),
            _ if args.is_empty() && more == 0 => self.expr(head),
            Kind::App(inner, first) if args.is_empty() => self.apply(inner, first, more),
            Kind::Lam(params, _) => {
                // A lambda is known by its first parameter.
                self.lambdas.insert(params[0], head);
                self.call(Named::Lambda(params[0]), args, more)
            }
            _ => Summary::of(Outcome::Anything),
        }
    }

    fn definition(&self, named: Named) -> Option<(&'a [Var], &'a Expr)> {
        let value = match named {
            Named::Global(global) => {
                let definition = self.definitions[global.0 as usize].as_ref()?;
                return Some((&definition.params, &definition.body));
            }
            Named::Local(local) => *self.bound.get(&local)?,
            Named::Lambda(first) => self.lambdas[&first],
        };
        Some(match &value.kind {
            Kind::Lam(params, body) => (params, body),
            _ => (&[], value),
        })
    }

    fn call(&mut self, named: Named, args: &'a [Expr], more: usize) -> Summary {
        let saturated = |(params, _): &(&[Var], _)| params.len() == args.len() + more;
        let Some((params, body)) = self.definition(named).filter(saturated) else {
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
        let known = self.summaries.get(&named).cloned().unwrap_or_default();
        known.params.into_iter().fold(Summary::of(known.outcome), |summary, (param, applied)| {
            summary.or(match params.iter().position(|&own| own == param).map(|it| args.get(it)) {
                Some(Some(arg)) => self.apply(arg, &[], applied),
                Some(None) => Summary::of(Outcome::Anything),
                // A parameter of an enclosing function.
                None => Summary { outcome: Outcome::Never, params: [(param, applied)].into() },
            })
        })
    }
}
