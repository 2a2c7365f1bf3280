//! The symbolic meaning of each step. `None` says that the step does not fit the template.

use std::array;

use super::{Effort, Filled, Frame, MOST_FRAMES, Node, Trace, Tracer, Value};
use crate::codegen::draft::{function_of, function_tag};
use crate::codegen::flow::{self, Arg, At, BlockId, Head, Step, Var};
use crate::machine::{Atom, FIELDS, Mode, Op, Transfer};

impl Tracer<'_> {
    pub(super) fn step(&self, mut trace: Trace, at: At) -> Option<Filled> {
        let site = self.plan.flow[at].site;
        let (var, value, next) = match self.plan.flow[at].step {
            Step::Load { var, literal, next } => (var, Value::Literal(literal), next),
            Step::Alloc { var, ref node, next } => {
                let value = match node.head {
                    Head::Closure(block) if node.args.is_empty() => {
                        Value::Literal(Atom::con(function_tag(self.plan.flow[block].entry)))
                    }
                    _ => trace.allocate(self.node(&trace, node)),
                };
                (var, value, next)
            }
            Step::Reserve { var, head, next } => {
                (var, trace.allocate(Node { head, fields: [Value::ZERO; FIELDS], var: None }), next)
            }
            Step::Fill { var, ref node, next } => match trace.value(Arg::Var(var)) {
                Value::Node(n) => {
                    trace.nodes[n] = self.node(&trace, node);
                    (var, Value::Node(n), next)
                }
                pointer => return self.fill_in(&trace, at, pointer, self.node(&trace, node)),
            },
            Step::Speculate { var, op, operands, ref node, next } => {
                (var, self.speculate(&mut trace, at, op, operands, node)?, next)
            }
            Step::Compute { var, op, operands, next } => {
                let operands = operands.map(|arg| trace.value(arg));
                // An effect must not be cancelled by a fault that comes after it.
                trace.must_end = matches!(op, Op::Load | Op::Store);
                (var, self.compute(&mut trace, op, Mode::Strict, operands, site)?, next)
            }
            Step::Branch { op, operands, ways, data } => {
                return self.branch(trace, at, op, operands, ways, data);
            }
            Step::Eval(ref cases) => {
                let value = trace.value(Arg::Var(cases.binder));
                return match cases.alts.first().map(|alt| alt.next) {
                    Some(write) if self.plan.flow[write].step.writes_cell() => {
                        self.fetch_cell(trace, at, value, write)
                    }
                    _ => self.examine(trace, at, at, value),
                };
            }
            Step::Call { block, ref args, .. } => {
                self.suspend(&mut trace, at)?;
                return self.go_to(trace, block, args);
            }
            Step::Goto { block, ref args } => return self.go_to(trace, block, args),
            Step::Enter(arg) => {
                let value = trace.value(arg);
                let Some(frame) = trace.frames.pop() else { return self.enter(trace, at, value) };
                trace.scope = frame.saved;
                return self.examine(trace, at, frame.at, value);
            }
            Step::Apply { function, ref args } => return self.apply(trace, at, function, args),
            Step::Fail(kind) => return self.stop(&trace, at, Transfer::Fail(kind)),
            Step::Entries(_) => unreachable!("a closure is entered by one of its ways"),
        };
        if let Value::Node(n) = value {
            trace.nodes[n].var = Some(var);
        }
        trace.bind(var, value);
        self.run(trace, next)
    }

    /// The template that overwrites a cell must find it in hand, so none may end in between, as
    /// one would that had frames to push.
    fn fetch_cell(&self, trace: Trace, at: At, cell: Value, write: At) -> Option<Filled> {
        let is_at_hand = cell.is_late() || trace.has_in_hand(cell);
        let at_once = || self.run(Trace { must_go_on: true, ..trace.clone() }, write);
        let may_fetch = trace.frames.is_empty() && !cell.is_late();
        let filled = is_at_hand.then(at_once).flatten();
        filled.or_else(|| may_fetch.then(|| self.eval(trace, at, at, cell))?)
    }

    pub(super) fn node(&self, trace: &Trace, node: &flow::Node) -> Node {
        let mut values: Vec<_> = match node.head.block() {
            Some(block) => self.arguments(trace, block, &node.args).map(|(_, it)| it).collect(),
            None => node.args.iter().map(|&arg| trace.value(arg)).collect(),
        };
        if let Head::Select(_, con, _) = node.head {
            values.push(Value::Literal(Atom::con(self.program.constructors[con].tag)));
        }
        let fields = array::from_fn(|n| values.get(n).copied().unwrap_or(Value::ZERO));
        Node { head: node.head, fields, var: None }
    }

    /// The live variables of a block, in order, with their values.
    fn arguments(
        &self,
        trace: &Trace,
        block: BlockId,
        args: &[Arg],
    ) -> impl Iterator<Item = (Var, Value)> {
        let block = &self.plan.flow[block];
        self.plan
            .liveness
            .vars(block.entry)
            .map(move |var| (var, trace.value(block.actual(var, args))))
    }

    fn go_to(&self, mut trace: Trace, block: BlockId, args: &[Arg]) -> Option<Filled> {
        trace.scope = self.arguments(&trace, block, args).collect();
        self.cross(trace, self.plan.flow[block].entry)
    }

    /// Goes on in another block.
    fn cross(&self, mut trace: Trace, to: At) -> Option<Filled> {
        trace.crossed = true;
        trace.must_end = self.effort == Effort::Plain;
        self.run(trace, to)
    }

    /// Notes the frame for the step at `at`.
    pub(super) fn suspend(&self, trace: &mut Trace, at: At) -> Option<()> {
        let saved = self.plan.saved(at).map(|var| (var, trace.value(Arg::Var(var)))).collect();
        trace.frames.push(Frame { at, saved });
        (trace.frames.len() <= MOST_FRAMES).then_some(())
    }

    /// Notes the frame for a step that evaluates `atom`. Outer frames that have saved the same atom
    /// get its value instead, which frees a register and is no stale pointer.
    pub(super) fn await_value(&self, trace: &mut Trace, at: At, atom: Value) -> Option<()> {
        trace.substitute(atom, Value::Awaited(trace.frames.len()));
        self.suspend(trace, at)
    }

    /// Runs the code of a thunk that this trace has built, if nothing else can ask for its value.
    pub(super) fn run_thunk(&self, mut trace: Trace, thunk: usize) -> Option<Filled> {
        let Node { head, fields, .. } = trace.nodes[thunk];
        let saved = trace.frames.iter().flat_map(|frame| &frame.saved).map(|&(_, value)| value);
        if trace.reach(saved.chain(fields)).nodes[thunk] {
            return None;
        }
        let entry = self.plan.flow[head.thunk()?].entry;
        trace.scope = self.plan.liveness.vars(entry).zip(fields).collect();
        self.cross(trace, entry)
    }

    fn apply(&self, mut trace: Trace, at: At, function: Var, args: &[Arg]) -> Option<Filled> {
        let function = trace.value(Arg::Var(function));
        let args: Vec<_> = args.iter().map(|&arg| trace.value(arg)).collect();
        let known = match function {
            Value::Node(n) => match trace.nodes[n] {
                Node { head: Head::Closure(block), fields, .. } => {
                    Some((self.plan.flow[block].entry, fields))
                }
                _ => None,
            },
            Value::Literal(atom) => function_of(atom).map(|at| (at, [Value::ZERO; FIELDS])),
            _ => None,
        };
        let Some((closure, fields)) = known else {
            return self.call_unknown(&trace, at, function, &args);
        };
        let Step::Entries(entries) = &self.plan.flow[closure].step else {
            unreachable!("a closure's block is its entries")
        };
        let (params, entry) = &entries[args.len() - 1];
        trace.scope = self.plan.liveness.vars(closure).zip(fields).collect();
        trace.scope.extend(params.iter().copied().zip(args));
        self.cross(trace, *entry)
    }
}
