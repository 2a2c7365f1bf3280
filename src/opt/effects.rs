//! Effect analysis: which evaluations may use a device or a mutable cell.
//!
//! In `say n k = emitInt n k`, evaluating `k` may print, and so may a call of `say`. Evaluating
//! `n` may not, unless some caller passes a thunk that prints. So a program that prints its result
//! has the same pure core as one that returns it.
//!
//! The message of `error` is no effect: a fault follows, and any other fault may take its place.
//! Nor is lazy input: see [`Prim::Input`](crate::ir::Prim::Input).

use petgraph::visit::{Dfs, Walker};
use rustc_hash::FxHashSet;

use super::flow::{Flow, Subject};
use crate::ir::{Global, Program, Var};

pub struct Effects(FxHashSet<Subject>);

impl Effects {
    pub fn of(program: &Program) -> Effects {
        let Flow { graph, nodes, .. } = Flow::of(program);
        let acting: FxHashSet<_> = Dfs::new(&graph, nodes[&Subject::Device]).iter(&graph).collect();
        Effects(
            nodes.into_iter().filter(|(_, node)| acting.contains(node)).map(|(it, _)| it).collect(),
        )
    }

    /// Whether evaluating the variable may have an effect.
    pub fn in_variable(&self, var: Var) -> bool {
        self.0.contains(&Subject::Var(var))
    }

    /// Whether evaluating the scrutinee of the case with this binder may have an effect.
    pub fn in_scrutinee(&self, binder: Var) -> bool {
        self.0.contains(&Subject::Scrutinee(binder))
    }

    pub fn in_call(&self, global: Global) -> bool {
        self.0.contains(&Subject::Result(global))
    }
}
