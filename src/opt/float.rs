//! Floats each `let` inward, so that only the paths that use a thunk build it.
//!
//! ```text
//! f c x = let y = g x in case c of { False -> 0; True -> Pair y y }
//! ```
//! becomes
//! ```text
//! f c x = case c of { False -> 0; True -> let y = g x in Pair y y }
//! ```

use super::Optimiser;
use super::cost::weight;
use super::terms::bind;
use crate::ir::{Expr, Global, Kind, Var, deep};

/// A binding of this weight may be copied into each branch that uses it.
const COPIED: usize = 12;
/// How many times over a definition may be searched for uses.
const SEARCHES: usize = 64;

impl Optimiser<'_> {
    pub(super) fn float_inward(&mut self) {
        for global in self.program.reachable() {
            self.float_definition(global);
        }
    }

    pub(super) fn float_definition(&mut self, global: Global) {
        let mut body = self.program[global].body.take();
        let mut sinker = Sinker {
            fuel: SEARCHES * body.size(),
            copied: self.scaled(COPIED, global),
            optimiser: self,
        };
        body.rewrite(&mut |expr| {
            if let Kind::Let(var, bound, rest) = &mut expr.kind
                && !sinker.optimiser.selectors.pins(bound)
            {
                sinker.sink(*var, bound.take(), rest);
                *expr = rest.take();
            }
        });
        self.program[global].body = body;
    }
}

struct Sinker<'s, 'p> {
    optimiser: &'s mut Optimiser<'p>,
    fuel: usize,
    copied: usize,
}

impl Sinker<'_, '_> {
    /// Binds `var` as far into `expr` as it can go.
    fn sink(&mut self, var: Var, bound: Expr, expr: &mut Expr) {
        let is_small = weight(&bound) <= self.copied;
        match self.destinations(var, expr) {
            Some(mut places) if places.len() == 1 || is_small => {
                let Some(last) = places.pop() else { return };
                for place in places {
                    let mut name = [var];
                    self.optimiser.program.rename(&mut name, place);
                    let copy = self.optimiser.program.copy(&bound);
                    deep(|| self.sink(name[0], copy, place));
                }
                deep(|| self.sink(var, bound, last));
            }
            _ => *expr = bind(var, bound, expr.take()),
        }
    }

    /// The parts of `expr` that use `var`, if no two of them can both run.
    fn destinations<'e>(&mut self, var: Var, expr: &'e mut Expr) -> Option<Vec<&'e mut Expr>> {
        self.fuel = self.fuel.checked_sub(1)?;
        let is_thunk = |this: &Self, it: &Expr| {
            !it.is_atom()
                && !this.optimiser.program.is_value(it)
                && !this.optimiser.selectors.pins(it)
        };
        let (parts, exclusive): (Vec<(&mut Expr, bool)>, _) = match &mut expr.kind {
            Kind::Let(_, bound, body) => {
                if !self.uses(bound, var) {
                    return Some(vec![body]);
                }
                let open = is_thunk(self, bound);
                (vec![(bound, open), (body, true)], false)
            }
            Kind::Case(case) => {
                if self.uses(&case.scrutinee, var) {
                    return None;
                }
                (case.branches_mut().map(|branch| (branch, true)).collect(), true)
            }
            Kind::Join(join) => (vec![(&mut join.body, true), (&mut join.scope, true)], false),
            Kind::App(head, _) if head.mentions(var) => return None,
            Kind::App(_, args) | Kind::Con(_, args) | Kind::Jump(_, args) => {
                let open = |arg: &'e mut Expr| {
                    let open = is_thunk(self, arg);
                    (arg, open)
                };
                (args.iter_mut().map(open).collect(), false)
            }
            _ => return None,
        };
        let users: Vec<_> = parts.into_iter().filter(|(part, _)| self.uses(part, var)).collect();
        let possible = users.iter().all(|(_, open)| *open) && (exclusive || users.len() == 1);
        possible.then(|| users.into_iter().map(|(part, _)| part).collect())
    }

    fn uses(&mut self, expr: &Expr, var: Var) -> bool {
        self.fuel = self.fuel.saturating_sub(expr.size());
        expr.mentions(var)
    }
}
