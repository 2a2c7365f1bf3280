//! Decides which calls to inline.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Expr, Global, Kind, Program};
use crate::opt::cost::weight;

/// A body of this weight is no larger than a call.
const TINY: usize = 5;
/// The weight that inlining may add where it saves a return, a thunk or a test.
pub const WORTHWHILE: usize = 60;
/// Heavier bodies are never inlined, so that a chain of calls is not copied again at every link.
const HEAVIEST: usize = 250;

/// The weight that may be copied into a definition of this many nodes.
pub fn fuel_for(size: usize) -> usize {
    300 + 3 * size
}

/// What is known of an argument.
#[derive(Clone, Copy, PartialEq)]
pub enum Argument {
    Unknown,
    /// It would need a thunk.
    Thunk,
    /// A constructor, a literal or a known function.
    Value,
}

/// What inlining a definition would cost.
struct Guide {
    weight: usize,
    /// For each parameter, the weight that goes if its value is known.
    discounts: Vec<usize>,
}

#[derive(Default)]
pub struct Inliner {
    guides: FxHashMap<Global, Guide>,
    /// The functions that always fail.
    failing: FxHashSet<Global>,
    /// The definitions named in just one place, which can move there, and where that is.
    pub sole_user: FxHashMap<Global, Global>,
    /// The weight that one call may add to this definition.
    pub threshold: usize,
    /// The weight that the whole program may still gain.
    pub allowance: usize,
    /// The weight that may still be copied into this definition. An untyped program can unfold
    /// for ever without any recursive definition.
    pub fuel: usize,
    /// The whole program has passed its ceiling, so only definitions with a sole user are inlined.
    pub has_run_away: bool,
}

impl Inliner {
    pub fn withdraw(&mut self, global: Global) {
        self.guides.remove(&global);
    }

    /// Forgets all definitions.
    pub fn reset(&mut self) {
        self.guides.clear();
        self.failing.clear();
    }

    /// Makes a definition available for inlining.
    pub fn offer(&mut self, program: &Program, global: Global) {
        let definition = &program[global];
        let mut fails = true;
        definition.body.for_each_leaf(&mut |leaf| {
            fails &= matches!(leaf.kind, Kind::Fail(_) | Kind::Jump(..))
                || program.as_saturated(leaf).is_some_and(|(callee, _)| self.always_fails(callee))
        });
        if fails {
            self.failing.insert(global);
        }
        let weight = weight(&definition.body);
        if weight > HEAVIEST {
            return;
        }
        let mut discounts = vec![0; definition.params.len()];
        definition.body.walk(&mut |expr| {
            let subject = match &expr.kind {
                Kind::Case(case) if !case.alts.is_empty() => case.scrutinee.as_var(),
                Kind::App(head, _) => head.as_var(),
                _ => None,
            };
            if let Some(index) = definition.params.iter().position(|&it| Some(it) == subject) {
                discounts[index] += discount(expr);
            }
        });
        self.guides.insert(global, Guide { weight, discounts });
    }

    pub fn always_fails(&self, global: Global) -> bool {
        self.failing.contains(&global)
    }

    /// Whether to replace a constant by its body, within the definition `user`.
    pub fn takes_constant(&mut self, program: &Program, constant: Global, user: Global) -> bool {
        // Only another constant is sure to evaluate the body at most once.
        let moves = program.arity(user) == 0 && self.sole_user.get(&constant) == Some(&user);
        self.guides.contains_key(&constant)
            && (program[constant].body.is_atom()
                || moves && self.sole_user.remove(&constant).is_some())
    }

    /// Whether to inline a saturated call. It is `awaited` if it is not a tail call.
    pub fn takes_call(&mut self, function: Global, args: &[Argument], awaited: bool) -> bool {
        let Some(guide) = self.guides.get(&function) else { return false };
        if self.sole_user.remove(&function).is_some() {
            return true;
        }
        let known = args.iter().zip(&guide.discounts).filter(|(arg, _)| **arg == Argument::Value);
        let discount: usize = known.map(|(_, discount)| discount).sum();
        let added = guide.weight.saturating_sub(discount + TINY);
        let gains = (awaited || discount > 0 || args.contains(&Argument::Thunk))
            && !self.always_fails(function);
        let limit = if gains { self.threshold } else { 0 };
        let taken =
            added <= limit.min(self.allowance) && guide.weight < self.fuel && !self.has_run_away;
        if taken {
            self.allowance -= added;
            self.fuel -= guide.weight + 1;
        }
        taken
    }
}

/// The weight that goes from a case or an unknown call if its subject is known.
fn discount(expr: &Expr) -> usize {
    match &expr.kind {
        Kind::Case(case) => weight(expr) - case.branches().map(weight).max().unwrap_or(0),
        _ => 4,
    }
}
