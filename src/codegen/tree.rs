//! Variables packed into trees of link nodes.

use std::rc::Rc;

use super::flow::Var;
use crate::machine::FIELDS;

/// A tree of this height is packed only so as to keep the trees balanced.
const TALL: usize = 6;

/// A variable and, if it points to a link node, what that holds.
#[derive(Clone, Debug)]
pub struct Tree {
    pub var: Var,
    /// Shared, as every way out of a step starts with a copy of the trees in hand.
    members: Option<Rc<[Tree]>>,
}

impl Tree {
    pub fn leaf(var: Var) -> Tree {
        Tree { var, members: None }
    }

    pub fn link(var: Var, members: Vec<Tree>) -> Tree {
        Tree { var, members: Some(members.into()) }
    }

    /// The shallowest tree over `trees`.
    pub fn balanced(mut trees: Vec<Tree>, mut fresh: impl FnMut() -> Var) -> Tree {
        while trees.len() > FIELDS {
            let count = (trees.len() - FIELDS + 1).min(FIELDS);
            let members = trees.drain(..count).collect();
            trees.push(Tree::link(fresh(), members));
        }
        Tree::link(fresh(), trees)
    }

    /// `trees` laid out as the fields of a constructor: what does not fit hangs off the last.
    pub fn chain(mut trees: Vec<Tree>, mut fresh: impl FnMut() -> Var) -> Vec<Tree> {
        while trees.len() > FIELDS {
            let members = trees.split_off((trees.len() - 2) / (FIELDS - 1) * (FIELDS - 1));
            trees.push(Tree::link(fresh(), members));
        }
        trees
    }

    pub fn is_leaf(&self) -> bool {
        self.members.is_none()
    }

    pub fn members(&self) -> &[Tree] {
        self.members.as_deref().unwrap_or_default()
    }

    fn height(&self) -> usize {
        self.members().iter().map(|member| member.height() + 1).max().unwrap_or(0)
    }

    pub fn member_vars(&self) -> Vec<Var> {
        self.members().iter().map(|member| member.var).collect()
    }

    /// The first subtree that `wanted` accepts, parents first.
    pub fn find(&self, wanted: &impl Fn(&Tree) -> bool) -> Option<&Tree> {
        if wanted(self) {
            return Some(self);
        }
        self.members().iter().find_map(|member| member.find(wanted))
    }

    pub fn holds(&self, var: Var) -> bool {
        self.find(&|tree| tree.var == var).is_some()
    }

    pub fn for_each(&self, visit: &mut impl FnMut(&Tree)) {
        visit(self);
        self.members().iter().for_each(|member| member.for_each(visit));
    }

    /// Forgets what is not `wanted` and holds nothing that is. Says whether anything is left.
    pub fn prune(&mut self, wanted: &impl Fn(Var) -> bool) -> bool {
        if let Some(pruned) = self.pruned(wanted) {
            *self = pruned;
        }
        self.var != Var::UNUSED
    }

    /// What [`Tree::prune`] leaves, if that is not all.
    fn pruned(&self, wanted: &impl Fn(Var) -> bool) -> Option<Tree> {
        let mut changed = None;
        for (n, member) in self.members().iter().enumerate() {
            if let Some(pruned) = member.pruned(wanted) {
                changed.get_or_insert_with(|| self.members().to_vec())[n] = pruned;
            }
        }
        let members = changed.as_deref().unwrap_or(self.members());
        if members.iter().any(|member| member.var != Var::UNUSED) {
            return changed.map(|members| Tree::link(self.var, members));
        }
        let var = if wanted(self.var) { self.var } else { Var::UNUSED };
        (var != self.var || !self.is_leaf()).then(|| Tree::leaf(var))
    }
}

/// Takes out the members of one new link, to bring `trees` down towards `room`. They come in order
/// of urgency, and the first `kept` are taken only if there is no other way.
///
/// The least urgent are the best to pack, but doing only that builds a chain, and the code that
/// reaches into a chain grows with its length. So tall trees merge as the digits of a counter do.
pub fn take_members(trees: &mut Vec<Tree>, room: usize, kept: usize) -> Vec<Tree> {
    let least_urgent = trees.len() - FIELDS.min(trees.len() - room + 1);
    if trees.len() < kept + 2 || trees[least_urgent..].iter().all(|tree| tree.height() < TALL) {
        return trees.split_off(least_urgent);
    }
    // All short trees rank alike. The tallest come first, and of those the least urgent.
    let mut ranked: Vec<_> =
        (kept..trees.len()).map(|n| (trees[n].height().max(TALL - 1), n)).collect();
    ranked.sort_by(|a, b| b.cmp(a));
    let equal = ranked.array_windows().position(|[a, b]| a.0 == b.0);
    let chosen = ranked[equal.unwrap_or(ranked.len() - 2)..].iter().take(FIELDS);
    let mut chosen: Vec<_> = chosen.map(|&(_, n)| n).collect();
    chosen.sort();
    chosen.iter().enumerate().map(|(taken, n)| trees.remove(n - taken)).collect()
}
