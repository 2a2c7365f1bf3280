//! Which variables each step needs, and how soon.

use std::collections::BTreeSet;

use super::flow::{At, Flow, Step, Var};
use crate::ir::deep;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Live {
    pub var: Var,
    /// Roughly, the steps until its next use.
    pub distance: u32,
}

/// What is added to the distance of a variable for each way that does not need it.
const DETOUR: u32 = 4;

/// The most variables that may be live at once. Each step takes time and memory for all of them.
pub const MOST_LIVE: usize = 2048;

/// The live variables at each point, in ascending order.
pub struct Liveness(Vec<Vec<Live>>);

impl Liveness {
    /// Fails with a point at which there are more than [`MOST_LIVE`].
    pub fn of(flow: &Flow) -> Result<Liveness, At> {
        let mut order = Order { points: Vec::new(), users: vec![None; flow.points.len()] };
        order.visit(flow, flow[Flow::ROOT].entry);
        let mut liveness = Liveness(vec![Vec::new(); flow.points.len()]);
        let mut work: BTreeSet<usize> = (0..order.points.len()).collect();
        let mut rank = 0;
        // Sweeps, so that a step is not visited once for each change to what follows it.
        while let Some(&next) = work.range(rank..).next().or(work.first()) {
            rank = next;
            work.remove(&rank);
            let at = order.points[rank];
            let live = liveness.before(flow, at);
            if live.len() > MOST_LIVE {
                return Err(at);
            }
            // Sets only grow, and distances need not settle.
            if live.len() > liveness.at(at).len() {
                work.extend(order.users[at.0 as usize].iter().flatten());
            }
            liveness.0[at.0 as usize] = live;
        }
        Ok(liveness)
    }

    pub fn at(&self, at: At) -> &[Live] {
        &self.0[at.0 as usize]
    }

    pub fn vars(&self, at: At) -> impl ExactSizeIterator<Item = Var> {
        self.at(at).iter().map(|live| live.var)
    }

    pub fn has(&self, at: At, var: Var) -> bool {
        position(self.at(at), var).is_some()
    }

    /// Where to go on, if this step only binds a variable that nothing reads.
    pub fn bypass(&self, step: &Step) -> Option<At> {
        match *step {
            Step::Load { var, next, .. }
            | Step::Alloc { var, next, .. }
            | Step::Speculate { var, next, .. } => (!self.has(next, var)).then_some(next),
            _ => None,
        }
    }

    /// The variables that are live across a step.
    pub fn across(&self, step: &Step) -> Vec<Live> {
        let edges = step.edges();
        let mut all: Vec<Live> =
            Vec::with_capacity(edges.first().map_or(0, |it| self.at(it.to).len()));
        for edge in &edges {
            all.extend(self.at(edge.to).iter().filter(|live| !edge.binds(live.var)));
        }
        all.sort();
        let merge = |uses: &[Live]| {
            let detours = DETOUR * (edges.len() - uses.len()).min(2) as u32;
            Live { distance: uses[0].distance + 1 + detours, ..uses[0] }
        };
        all.chunk_by(|a, b| a.var == b.var).map(merge).collect()
    }

    fn before(&self, flow: &Flow, at: At) -> Vec<Live> {
        let step = &flow[at].step;
        if let Some(next) = self.bypass(step) {
            return self.at(next).to_vec();
        }
        let mut all = self.across(step);
        all.extend(step.reads().map(|var| Live { var, distance: 0 }));
        if let Some((block, args)) = step.target() {
            let is_tail = matches!(step, Step::Goto { .. });
            all.extend(self.at(flow[block].entry).iter().filter_map(|live| {
                let distance = if is_tail { live.distance + 1 } else { 0 };
                Some(Live { var: flow[block].actual(live.var, args).var()?, distance })
            }));
        }
        all.sort();
        all.dedup_by_key(|live| live.var);
        all
    }
}

pub fn position(live: &[Live], var: Var) -> Option<usize> {
    live.binary_search_by_key(&var, |live| live.var).ok()
}

/// The points that can be reached, each after those it leads to unless they form a loop.
struct Order {
    points: Vec<At>,
    /// For each point that has been met, the ranks of those that lead to it.
    users: Vec<Option<Vec<usize>>>,
}

impl Order {
    fn visit(&mut self, flow: &Flow, at: At) {
        if self.users[at.0 as usize].is_some() {
            return;
        }
        self.users[at.0 as usize] = Some(Vec::new());
        let step = &flow[at].step;
        let entry = step.target().map(|(block, _)| flow[block].entry);
        let used: Vec<_> =
            entry.into_iter().chain(step.edges().iter().map(|edge| edge.to)).collect();
        used.iter().for_each(|&used| deep(|| self.visit(flow, used)));
        for used in used {
            self.users[used.0 as usize].get_or_insert_default().push(self.points.len());
        }
        self.points.push(at);
    }
}
