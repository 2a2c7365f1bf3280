//! Fits the flow graph to the machine, by packing into link nodes whatever it cannot hold.
//!
//! Afterwards no node has more than [`FIELDS`] fields, no more than [`SAVED`] variables are live
//! across an evaluation nor [`SLOTS`] anywhere, and every block names all that it needs.

mod hand;
mod passengers;
mod shapes;

use rustc_hash::FxHashMap;

use super::facts::{Fact, Facts};
use super::flow::{Alt, Arg, At, BlockId, Cases, Flow, Head, Node, Step, Var};
use super::liveness::Liveness;
use super::plan::Plan;
use super::tree::Tree;
use crate::machine::{Config, FIELDS, REGISTERS, SAVED};

/// The atoms that one template can pass to the next.
pub const SLOTS: usize = REGISTERS + FIELDS;
/// The most arguments that can always be brought together: a node, and the saved atoms but one.
const MOST_ARGS: usize = FIELDS + SAVED - 1;

pub fn spill(plan: &Plan, config: &Config) -> Plan {
    let old = &plan.flow;
    let mut spiller = Spiller {
        plan,
        config,
        flow: Flow { points: Vec::new(), blocks: old.blocks.clone(), variables: old.variables },
        origins: Vec::new(),
        shapes: vec![None; old.blocks.len()],
        work: Vec::new(),
        at: At(0),
        cursor: At(0),
        held: Vec::new(),
        wanted: hand::Wanted::default(),
        pins: FxHashMap::default(),
    };
    spiller.shape(Flow::ROOT, &[], 0);
    while let Some(job) = spiller.work.pop() {
        (spiller.at, spiller.cursor, spiller.held) = job;
        spiller.step();
    }
    let Spiller { flow, origins, .. } = spiller;
    let liveness = Liveness::of(&flow).expect("no more than the slots are live");
    let facts = flow.all().zip(origins).map(|(at, origin)| {
        let fact = |var| plan.facts.get(&plan.liveness, origin, var).unwrap_or(Fact::EVALUATED);
        Some(liveness.vars(at).map(fact).collect())
    });
    let facts = Facts(facts.collect());
    Plan::new(flow, liveness, facts)
}

struct Spiller<'a> {
    plan: &'a Plan,
    config: &'a Config,
    flow: Flow,
    /// For each new point, the old one whose facts hold there.
    origins: Vec<At>,
    /// How each block takes its arguments, once some use of it has decided that.
    shapes: Vec<Option<Vec<Tree>>>,
    /// Old points to do, the new points for them, and what is held there.
    work: Vec<(At, At, Vec<Tree>)>,
    /// The old point at hand.
    at: At,
    /// The new point whose step comes next.
    cursor: At,
    /// The variables in hand. Every other live variable is in exactly one of their trees.
    held: Vec<Tree>,
    /// What is live across the step at hand.
    wanted: hand::Wanted,
    /// What the step at hand has yet to use: how often, and how soon.
    pins: FxHashMap<Var, (usize, usize)>,
}

impl Spiller<'_> {
    fn step(&mut self) {
        let plan = self.plan;
        let step = &plan.flow[self.at].step;
        if let Some(next) = plan.liveness.bypass(step).or_else(|| self.needless_eval(step)) {
            self.origins[self.cursor.0 as usize] = next;
            return self.work.push((next, self.cursor, std::mem::take(&mut self.held)));
        }
        self.wanted.set(plan.liveness.at(self.at).to_vec());
        self.prune();
        self.wanted.set(plan.liveness.across(step));
        let new = match *step {
            Step::Load { var, literal, next } => {
                self.prepare(Vec::new(), &[], SLOTS - 1);
                Step::Load { var, literal, next: self.follow(next, &[var]) }
            }
            Step::Alloc { var, ref node, next } => {
                let (node, _) = self.node(node, &[], SLOTS - 1);
                Step::Alloc { var, node, next: self.follow(next, &[var]) }
            }
            Step::Reserve { var, head, next } => {
                self.prepare(Vec::new(), &[], SLOTS - 1);
                Step::Reserve { var, head, next: self.follow(next, &[var]) }
            }
            Step::Fill { var, ref node, next } => {
                // The new contents of a cell wait beside the saved variables while it is fetched.
                let room = SAVED - usize::from(step.writes_cell());
                let (node, _) = self.node(node, &[Arg::Var(var)], room);
                if step.writes_cell() {
                    self.emit(|next| Step::Eval(Cases::open(var, Vec::new(), next)));
                }
                Step::Fill { var, node, next: self.follow(next, &[var]) }
            }
            Step::Speculate { var, op, operands, ref node, next } => {
                let (node, args) = self.node(node, &operands, SLOTS - 1);
                let (operands, next) = ([args[0], args[1]], self.follow(next, &[var]));
                Step::Speculate { var, op, operands, node, next }
            }
            Step::Compute { var, op, operands, next } => {
                let args = self.prepare(Vec::new(), &operands, SLOTS - 1);
                let (operands, next) = ([args[0], args[1]], self.follow(next, &[var]));
                Step::Compute { var, op, operands, next }
            }
            Step::Branch { op, operands, ways, data } => {
                let args = self.prepare(Vec::new(), &operands, SLOTS);
                let data = data.filter(|&data| plan.facts.reaches(data));
                let data = data.map(|data| self.follow(data, &[]));
                let ways = ways.map(|way| self.follow(way, &[]));
                Step::Branch { op, operands: [args[0], args[1]], ways, data }
            }
            Step::Eval(ref cases) => {
                let room = if plan.waits(self.at) { SAVED } else { SLOTS - 1 };
                self.prepare(Vec::new(), &[Arg::Var(cases.binder)], room);
                Step::Eval(self.cases(cases))
            }
            Step::Call { block, ref args, ref cases } => {
                let (links, args) = self.arguments(block, args, MOST_ARGS);
                let args = self.prepare(links, &args, SAVED.min(SLOTS - args.len()));
                Step::Call { block, args, cases: self.cases(cases) }
            }
            Step::Goto { block, ref args } => {
                let (links, args) = self.arguments(block, args, MOST_ARGS);
                Step::Goto { block, args: self.prepare(links, &args, 0) }
            }
            Step::Enter(arg) => Step::Enter(self.prepare(Vec::new(), &[arg], 0)[0]),
            Step::Apply { function, ref args } => {
                let all = [args, &[Arg::Var(function)][..]].concat();
                let args = self.prepare(Vec::new(), &all, 0)[..args.len()].to_vec();
                Step::Apply { function, args }
            }
            Step::Entries(ref entries) => Step::Entries(
                entries
                    .iter()
                    .map(|(given, to)| (given.clone(), self.follow(*to, given)))
                    .collect(),
            ),
            Step::Fail(kind) => Step::Fail(kind),
        };
        self.end(new);
    }

    fn fact(&self, var: Var) -> Fact {
        self.plan.fact(self.at, var)
    }

    /// Where to go on, if this step evaluates what is known to be a value.
    fn needless_eval(&self, step: &Step) -> Option<At> {
        let Step::Eval(cases) = step else { return None };
        cases.default.filter(|_| cases.alts.is_empty() && self.fact(cases.binder).is(Fact::VALUES))
    }

    /// Prepares the fields of a node and some `others`, and gives both.
    fn node(&mut self, node: &Node, others: &[Arg], room: usize) -> (Node, Vec<Arg>) {
        let (links, fields) = match node.head {
            Head::Con(_) => self.fields(&node.args),
            head => self.arguments(head.block().expect("it has code"), &node.args, FIELDS),
        };
        let mut args = self.prepare(links, &[&fields, others].concat(), room);
        let others = args.split_off(fields.len());
        (Node { head: node.head, args }, others)
    }

    fn cases(&mut self, cases: &Cases) -> Cases {
        let alt = |alt: &Alt| {
            let leaves = alt.fields.iter().copied().map(Tree::leaf).collect();
            let mut trees = Tree::chain(leaves, || self.flow.fresh());
            let fields = trees.iter().map(|tree| tree.var).collect();
            trees.push(Tree::leaf(cases.binder));
            Alt { con: alt.con, fields, next: self.follow_with(alt.next, trees) }
        };
        let alts = cases.alts.iter().map(alt).collect();
        let default = cases.default.map(|next| self.follow(next, &[cases.binder]));
        Cases { alts, default, ..*cases }
    }

    /// The new point for `to`, which is reached with what is held now and with `bound`.
    fn follow(&mut self, to: At, bound: &[Var]) -> At {
        self.follow_with(to, bound.iter().copied().map(Tree::leaf).collect())
    }

    fn follow_with(&mut self, to: At, bound: Vec<Tree>) -> At {
        let new = self.hole(to);
        self.work.push((to, new, [&self.held[..], &bound].concat()));
        new
    }

    fn start(&mut self, block: BlockId, shape: Vec<Tree>) {
        let old = self.plan.flow[block].entry;
        self.flow[block].entry = self.hole(old);
        self.flow[block].params = shape.iter().map(|tree| tree.var).collect();
        self.work.push((old, self.flow[block].entry, shape));
    }

    fn hole(&mut self, origin: At) -> At {
        self.origins.push(origin);
        self.flow.hole(self.plan.flow[origin].block, self.plan.flow[origin].site)
    }

    /// Emits a step ahead of the one at hand.
    fn emit(&mut self, step: impl FnOnce(At) -> Step) {
        let next = self.hole(self.at);
        self.end(step(next));
        self.cursor = next;
    }

    fn end(&mut self, step: Step) {
        let point = &mut self.flow[self.cursor];
        (point.step, point.site) = (step, self.plan.flow[self.at].site);
    }
}
