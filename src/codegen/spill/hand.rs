//! Moves variables between the hand and link nodes. What is needed last is packed first.

use super::shapes::Links;
use super::{SLOTS, Spiller};
use crate::codegen::flow::{Arg, Cases, Head, Node, Step, Var};
use crate::codegen::liveness::Live;
use crate::codegen::tree::{Tree, take_members};
use crate::ir::Con;
use crate::machine::{FIELDS, LITERALS, SAVED};

/// A set of live variables that is quick to search.
#[derive(Default)]
pub struct Wanted {
    live: Vec<Live>,
    distances: Vec<Option<u32>>,
}

impl Wanted {
    pub fn set(&mut self, live: Vec<Live>) {
        self.live.iter().for_each(|old| self.distances[old.var.0 as usize] = None);
        let needed = live.last().map_or(0, |last| last.var.0 as usize + 1);
        self.distances.resize(self.distances.len().max(needed), None);
        live.iter().for_each(|new| self.distances[new.var.0 as usize] = Some(new.distance));
        self.live = live;
    }

    fn distance(&self, var: Var) -> Option<u32> {
        *self.distances.get(var.0 as usize)?
    }
}

impl Spiller<'_> {
    /// Allocates `links`, brings `args` to hand, and leaves at most `room` variables to outlive
    /// the step. Gives the arguments to use.
    pub(super) fn prepare(&mut self, links: Links, args: &[Arg], room: usize) -> Vec<Arg> {
        let uses = links.iter().flat_map(|(_, fields)| fields).chain(args);
        for (order, var) in uses.filter_map(|arg| arg.var()).enumerate() {
            self.pins.entry(var).or_insert((0, order)).0 += 1;
        }
        self.prune();
        for (var, fields) in links {
            let args = self.operands(&fields, SLOTS - 1);
            let node = Node { head: Head::Con(Con::LINK), args };
            self.emit(|next| Step::Alloc { var, node, next });
            self.held.push(Tree::leaf(var));
        }
        self.operands(args, room)
    }

    /// Brings `args` to hand, as [`Self::prepare`] does, for one step or one link.
    fn operands(&mut self, args: &[Arg], room: usize) -> Vec<Arg> {
        let args = self.fit_literals(args);
        let mut needed: Vec<_> = args.iter().filter_map(|arg| arg.var()).collect();
        let uses = needed.clone();
        needed.sort();
        needed.dedup();
        // Opening a link for one operand must not scatter others.
        for &var in &needed {
            let encloses =
                |tree: &Tree| tree.var != var && needed.contains(&tree.var) && tree.holds(var);
            if self.held.iter().any(|tree| tree.find(&encloses).is_some()) {
                self.gather(&[var]);
            }
        }
        self.gather(&needed);
        for var in uses {
            let pin = self.pins.get_mut(&var).expect("each use was pinned");
            pin.0 -= 1;
            if pin.0 == 0 {
                self.pins.remove(&var);
            }
        }
        self.prune();
        while self.held.len() > room {
            // Packing an operand frees no slot until the step is done.
            let passing = needed.iter().filter(|&&var| !self.in_hand(var)).count();
            let is_tight = self.held.len() + passing >= SLOTS;
            self.pack_some(room, if is_tight { &needed } else { &[] });
        }
        args
    }

    /// Loads into variables the literals that one template has no room for.
    fn fit_literals(&mut self, args: &[Arg]) -> Vec<Arg> {
        let (mut kept, mut has_wide) = (vec![Arg::ZERO], false);
        let fit = |&arg: &Arg| {
            let Arg::Literal(literal) = arg else { return arg };
            let is_wide = !literal.is_short(self.config);
            if kept.contains(&arg) {
                return arg;
            } else if kept.len() <= LITERALS && !(is_wide && has_wide) {
                kept.push(arg);
                has_wide |= is_wide;
                return arg;
            }
            self.squeeze(SLOTS - 1, &[]);
            let var = self.flow.fresh();
            self.emit(|next| Step::Load { var, literal, next });
            self.held.push(Tree::leaf(var));
            self.pins.insert(var, (1, 0));
            Arg::Var(var)
        };
        args.iter().map(fit).collect()
    }

    /// Opens links until all of `needed` are in hand.
    fn gather(&mut self, needed: &[Var]) {
        while let Some(&missing) = needed.iter().find(|&&var| !self.in_hand(var)) {
            let have: Vec<_> = needed.iter().copied().filter(|&var| self.in_hand(var)).collect();
            if have.len() < SAVED || self.held.len() <= SAVED + 1 {
                self.open(missing, &have);
                continue;
            }
            // No more can be kept across a fetch, so some wait in a link that is opened last.
            let (bundled, others) = std::mem::take(&mut self.held)
                .into_iter()
                .partition(|tree| have[..FIELDS].contains(&tree.var));
            self.held = others;
            let mut rest: Vec<_> =
                needed.iter().copied().filter(|var| !have[..FIELDS].contains(var)).collect();
            rest.push(self.pack(bundled));
            self.gather(&rest);
            self.open(have[0], &rest);
        }
    }

    /// Opens the link in hand that holds `var`.
    fn open(&mut self, var: Var, kept: &[Var]) {
        let root = self.held.iter().position(|tree| tree.holds(var)).expect("it is live");
        let link = self.held.remove(root);
        self.squeeze(SAVED, kept);
        self.emit(|next| Step::Eval(Cases::open(link.var, link.member_vars(), next)));
        self.held.extend(self.pins.contains_key(&link.var).then(|| Tree::leaf(link.var)));
        self.held.extend(link.members().iter().filter(|member| member.var != Var::UNUSED).cloned());
    }

    /// Packs until `room` is enough for what is in hand.
    fn squeeze(&mut self, room: usize, kept: &[Var]) {
        while self.held.len() > room {
            self.pack_some(room, kept);
        }
    }

    /// Allocates one link, if possible for variables other than `kept`.
    fn pack_some(&mut self, room: usize, kept: &[Var]) {
        let urgency = |var| match self.pins.get(&var) {
            Some(&(_, order)) => Some((false, order)),
            None => Some((true, self.wanted.distance(var)? as usize)),
        };
        self.held.sort_by_cached_key(|tree| (!kept.contains(&tree.var), soonest(tree, urgency)));
        let kept = self.held.partition_point(|tree| kept.contains(&tree.var));
        let members = take_members(&mut self.held, room, kept);
        self.pack(members);
    }

    fn pack(&mut self, members: Vec<Tree>) -> Var {
        let link = Tree::link(self.flow.fresh(), members);
        let args = link.member_vars().into_iter().map(Arg::Var).collect();
        let (var, node) = (link.var, Node { head: Head::Con(Con::LINK), args });
        self.emit(|next| Step::Alloc { var, node, next });
        self.held.push(link);
        var
    }

    fn in_hand(&self, var: Var) -> bool {
        self.held.iter().any(|tree| tree.var == var)
    }

    /// Forgets the variables that are dead.
    pub(super) fn prune(&mut self) {
        let wanted = |var| self.wanted.distance(var).is_some() || self.pins.contains_key(&var);
        self.held.retain_mut(|tree| tree.prune(&wanted));
    }
}

/// The least `distance` of anything in a tree.
pub fn soonest<D: Ord>(tree: &Tree, distance: impl Fn(Var) -> Option<D>) -> Option<D> {
    let mut least = None;
    tree.for_each(&mut |tree| least = least.take().into_iter().chain(distance(tree.var)).min());
    least
}
