//! Variables packed into trees of link nodes.

use super::flow::Var;
use crate::machine::FIELDS;

/// A variable and, if it points to a link node, what that holds.
#[derive(Clone, Debug)]
pub struct Tree {
    pub var: Var,
    pub members: Vec<Tree>,
}

impl Tree {
    pub fn leaf(var: Var) -> Tree {
        Tree { var, members: Vec::new() }
    }

    /// The shallowest tree over `trees`.
    pub fn balanced(mut trees: Vec<Tree>, mut fresh: impl FnMut() -> Var) -> Tree {
        while trees.len() > FIELDS {
            let count = (trees.len() - FIELDS + 1).min(FIELDS);
            let members = trees.drain(..count).collect();
            trees.push(Tree { var: fresh(), members });
        }
        Tree { var: fresh(), members: trees }
    }

    /// `trees` laid out as the fields of a constructor: what does not fit hangs off the last.
    pub fn chain(mut trees: Vec<Tree>, mut fresh: impl FnMut() -> Var) -> Vec<Tree> {
        while trees.len() > FIELDS {
            let members = trees.split_off((trees.len() - 2) / (FIELDS - 1) * (FIELDS - 1));
            trees.push(Tree { var: fresh(), members });
        }
        trees
    }

    pub fn is_leaf(&self) -> bool {
        self.members.is_empty()
    }

    pub fn member_vars(&self) -> Vec<Var> {
        self.members.iter().map(|member| member.var).collect()
    }

    /// The first subtree that `wanted` accepts, parents first.
    pub fn find(&self, wanted: &impl Fn(&Tree) -> bool) -> Option<&Tree> {
        if wanted(self) {
            return Some(self);
        }
        self.members.iter().find_map(|member| member.find(wanted))
    }

    pub fn holds(&self, var: Var) -> bool {
        self.find(&|tree| tree.var == var).is_some()
    }

    pub fn for_each(&self, visit: &mut impl FnMut(&Tree)) {
        visit(self);
        self.members.iter().for_each(|member| member.for_each(visit));
    }

    /// Forgets what is not `wanted` and holds nothing that is. Says whether anything is left.
    pub fn prune(&mut self, wanted: &impl Fn(Var) -> bool) -> bool {
        let kept = self.members.iter_mut().map(|member| member.prune(wanted)).filter(|&kept| kept);
        if kept.count() == 0 {
            self.members.clear();
            if !wanted(self.var) {
                self.var = Var::UNUSED;
            }
        }
        self.var != Var::UNUSED
    }
}
