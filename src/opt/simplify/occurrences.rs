//! Counts the uses of each variable, and drops the bindings that have none.

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::ir::{Expr, Kind, Var, deep};
use crate::opt::terms::{bind, retain};

pub struct Occurrences {
    counts: FxHashMap<Var, u32>,
    /// Which of a join point's parameters remain, where some do not.
    kept: FxHashMap<Var, Vec<bool>>,
}

impl Occurrences {
    pub fn with_capacity(variables: usize) -> Self {
        let counts = FxHashMap::with_capacity_and_hasher(variables, FxBuildHasher);
        Occurrences { counts, kept: FxHashMap::default() }
    }

    pub fn of(&self, var: Var) -> u32 {
        self.counts.get(&var).copied().unwrap_or(0)
    }

    pub fn set(&mut self, var: Var, count: u32) {
        self.counts.insert(var, count);
    }

    pub fn count(&mut self, expr: &mut Expr) {
        if let Kind::Var(var) = expr.kind {
            return *self.counts.entry(var).or_default() += 1;
        }
        deep(|| match &mut expr.kind {
            Kind::Jump(label, args) => {
                *self.counts.entry(*label).or_default() += 1;
                if let Some(kept) = self.kept.get(label) {
                    retain(args, kept);
                }
                args.iter_mut().for_each(|arg| self.count(arg));
            }
            Kind::Let(var, bound, body) => {
                self.count(body);
                if self.of(*var) == 0 { *expr = body.take() } else { self.count(bound) }
            }
            Kind::LetRec(bindings, body) => {
                self.count(body);
                if bindings.iter().all(|(var, _)| self.of(*var) == 0) {
                    return *expr = body.take();
                }
                let outside = self.of(bindings[0].0);
                bindings.iter_mut().for_each(|(_, bound)| self.count(bound));
                if let [(var, bound)] = &mut bindings[..]
                    && self.of(*var) == outside
                {
                    *expr = bind(*var, bound.take(), body.take());
                }
            }
            Kind::Join(join) => {
                self.count(&mut join.body);
                let kept: Vec<_> = join.params.iter().map(|&param| self.of(param) > 0).collect();
                retain(&mut join.params, &kept);
                self.kept.insert(join.label, kept);
                self.count(&mut join.scope);
                self.kept.remove(&join.label);
            }
            _ => expr.for_each_child_mut(|child| self.count(child)),
        })
    }
}
