//! How blocks take their arguments, and constructors their fields, when there are too many.

use rustc_hash::FxHashMap;

use super::hand::soonest;
use super::passengers::passengers;
use super::{MOST_ARGS, Spiller};
use crate::codegen::flow::{Arg, BlockId, Role, Var};
use crate::codegen::liveness::position;
use crate::codegen::tree::{Tree, take_members};

/// Link nodes to allocate, in order.
pub type Links = Vec<(Var, Vec<Arg>)>;
/// The link that each packed variable is in.
type Holders = FxHashMap<Var, Tree>;

impl Spiller<'_> {
    /// What to give `block` for `args`, in at most `limit` atoms.
    pub(super) fn arguments(
        &mut self,
        block: BlockId,
        args: &[Arg],
        limit: usize,
    ) -> (Links, Vec<Arg>) {
        let shape = self.shape(block, args, limit);
        let block = &self.plan.flow[block];
        self.realise_all(&shape, &|var| block.actual(var, args))
    }

    /// The fields of a constructor's node, for all its `args`.
    pub(super) fn fields(&mut self, args: &[Arg]) -> (Links, Vec<Arg>) {
        let positions = (0..args.len() as u32).map(|n| Tree::leaf(Var(n))).collect();
        self.realise_all(&Tree::chain(positions, || Var(0)), &|n| args[n.0 as usize])
    }

    /// The first use of a block decides its shape, so as to leave its own links as they are.
    pub(super) fn shape(&mut self, id: BlockId, args: &[Arg], limit: usize) -> Vec<Tree> {
        if let Some(shape) = &self.shapes[id.0 as usize] {
            return shape.clone();
        }
        let block = &self.plan.flow[id];
        let wanted = self.plan.liveness.at(block.entry);
        let passed =
            |var| position(wanted, var).is_some() && block.actual(var, args) == Arg::Var(var);
        let mut shape = Vec::new();
        for link in self.held.iter().filter(|tree| !tree.is_leaf()) {
            // What else a link holds lives as long as the block does. That is the price of
            // keeping the code small when very many variables are live.
            let spare = |tree: &Tree| tree.is_leaf() && !passed(tree.var);
            let reuse = match block.role {
                _ if wanted.len() > MOST_ARGS => true,
                Role::Function => false,
                Role::Branch => link.find(&|tree| spare(tree) && tree.var != Var::UNUSED).is_none(),
                Role::Thunk | Role::Closure => link.find(&spare).is_none(),
            };
            let mut link = link.clone();
            if reuse && link.prune(&passed) {
                shape.push(link);
            }
        }
        if block.role == Role::Function && shape.is_empty() {
            let members: Vec<_> = passengers(self.plan, id).into_iter().map(Tree::leaf).collect();
            shape.extend((!members.is_empty()).then(|| Tree::link(self.flow.fresh(), members)));
        }
        let mut packed = Vec::new();
        shape.iter().for_each(|link| link.for_each(&mut |tree| packed.push(tree.var)));
        packed.sort();
        let loose = wanted.iter().filter(|live| packed.binary_search(&live.var).is_err());
        shape.extend(loose.map(|live| Tree::leaf(live.var)));

        shape.sort_by_cached_key(|tree| {
            soonest(tree, |var| Some(wanted[position(wanted, var)?].distance))
        });
        while shape.len() > limit {
            let members = take_members(&mut shape, limit, 0);
            shape.push(Tree::link(self.flow.fresh(), members));
        }
        self.shapes[id.0 as usize] = Some(shape.clone());
        self.start(id, shape.clone());
        shape
    }

    fn realise_all(&mut self, shape: &[Tree], actual: &impl Fn(Var) -> Arg) -> (Links, Vec<Arg>) {
        let (mut holders, mut links) = (Holders::default(), Vec::new());
        for tree in &self.held {
            tree.for_each(&mut |link| {
                holders.extend(link.members().iter().map(|member| (member.var, link.clone())));
            });
        }
        let realise = |tree| self.realise(tree, actual, &holders, &mut links);
        let args = shape.iter().map(realise).collect();
        (links, args)
    }

    /// The atom to pass for `shape`: a link that is held already, or else one added to `links`.
    fn realise(
        &mut self,
        shape: &Tree,
        actual: &impl Fn(Var) -> Arg,
        holders: &Holders,
        links: &mut Links,
    ) -> Arg {
        if shape.is_leaf() {
            return if shape.var == Var::UNUSED { Arg::ZERO } else { actual(shape.var) };
        }
        let held = candidate(shape, actual, holders).filter(|link| matches(shape, link, actual));
        if let Some(link) = held {
            return Arg::Var(link.var);
        }
        let realise = |tree| self.realise(tree, actual, holders, links);
        let fields = shape.members().iter().map(realise).collect();
        let var = self.flow.fresh();
        links.push((var, fields));
        Arg::Var(var)
    }
}

/// The only link that could match `shape`: the one that is as far above its first variable.
fn candidate<'a>(
    shape: &Tree,
    actual: &impl Fn(Var) -> Arg,
    holders: &'a Holders,
) -> Option<&'a Tree> {
    let first = shape.members().iter().find(|member| member.var != Var::UNUSED)?;
    let var = match first.is_leaf() {
        true => actual(first.var).var()?,
        false => candidate(first, actual, holders)?.var,
    };
    holders.get(&var)
}

/// Whether `tree` holds what `shape` asks for, in the same places.
fn matches(shape: &Tree, tree: &Tree, actual: &impl Fn(Var) -> Arg) -> bool {
    if shape.is_leaf() {
        return shape.var == Var::UNUSED || actual(shape.var) == Arg::Var(tree.var);
    }
    shape.members().len() == tree.members().len()
        && shape
            .members()
            .iter()
            .zip(tree.members())
            .all(|(shape, tree)| matches(shape, tree, actual))
}
