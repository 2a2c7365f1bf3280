//! The transfers that can end a trace, and what each leaves in the registers and in hand.

use super::{Filled, Node, Trace, Tracer, Value, slot};
use crate::codegen::facts::Fact;
use crate::codegen::flow::{Arg, At, Edge};
use crate::codegen::odds::Event;
use crate::codegen::spill::SLOTS;
use crate::codegen::tables::{Context, continuation};
use crate::machine::{
    Continuation, Expect, FIELDS, Header, Mode, Op, REGISTERS, SAVED, Source, Transfer, VALUE,
};

pub(super) struct Ending {
    pub at: At,
    pub transfer: Transfer,
    /// What waits, if that is more than one step.
    pub context: Option<Context>,
    pub registers: [Value; REGISTERS],
    pub fields: [Value; FIELDS],
}

impl Ending {
    fn new(at: At, transfer: Transfer, bottom: impl IntoIterator<Item = Value>) -> Ending {
        let mut registers = [Value::ZERO; REGISTERS];
        registers.iter_mut().zip(bottom).for_each(|(register, value)| *register = value);
        Ending { at, transfer, context: None, registers, fields: [Value::ZERO; FIELDS] }
    }

    fn with_value(mut self, value: Value) -> Ending {
        self.registers[VALUE] = value;
        self
    }
}

impl Tracer<'_> {
    /// Leaves the step at `to` to the next template.
    pub(super) fn jump(&self, trace: &Trace, to: At) -> Option<Filled> {
        let mut ending = Ending::new(to, Transfer::Jump(to.0), []);
        if !trace.frames.is_empty() {
            ending = self.waiting(trace, SLOTS - trace.scope.len(), |then, saved| {
                Transfer::Call { to: to.0, then, saved, boxed: then.keep }
            })?;
        }
        for (n, &(_, value)) in trace.scope.iter().enumerate() {
            match slot(n) {
                Source::Field(n) => ending.fields[n as usize] = value,
                Source::Register(n) => ending.registers[n as usize] = value,
                _ => unreachable!("a slot is a field or a register"),
            }
        }
        self.assemble(trace, &ending)
    }

    /// Evaluates `value`, as the step `by` asks, for the cases of the step at `at`.
    pub(super) fn eval(&self, mut trace: Trace, by: At, at: At, value: Value) -> Option<Filled> {
        self.suspend(&mut trace, at)?;
        if trace.fact(value).may_be(Fact::THUNK) {
            trace.events.push(Event::Evaluated(by));
        }
        let ending = self.waiting(&trace, SAVED, |then, _| Transfer::Eval(then))?;
        self.assemble(&trace, &ending.with_value(value))
    }

    pub(super) fn fill_in(
        &self,
        trace: &Trace,
        at: At,
        pointer: Value,
        node: Node,
    ) -> Option<Filled> {
        let fill = Transfer::Fill { to: at.0, header: self.header(node.head) };
        let saved = self.plan.saved(at).map(|var| trace.value(Arg::Var(var)));
        let ending = Ending { fields: node.fields, ..Ending::new(at, fill, saved) };
        trace.frames.is_empty().then(|| self.assemble(trace, &ending.with_value(pointer)))?
    }

    /// An ending that keeps, in at most `room` registers, what all the trace's frames have saved.
    fn waiting(
        &self,
        trace: &Trace,
        room: usize,
        transfer: impl FnOnce(Continuation, u8) -> Transfer,
    ) -> Option<Ending> {
        let is_alone = trace.frames.len() == 1;
        let mut saved = Vec::new();
        let mut register = |&(_, value): &(_, Value)| {
            let same = saved.iter().position(|&other| other == value).filter(|_| !is_alone);
            same.unwrap_or_else(|| {
                saved.push(value);
                saved.len() - 1
            }) as u8
        };
        let registers =
            trace.frames.iter().flat_map(|frame| &frame.saved).map(&mut register).collect();
        let context =
            Context { steps: trace.frames.iter().map(|frame| frame.at).collect(), registers };
        if saved.len() > room.min(SAVED) || !(is_alone || self.may_share(&context, trace)) {
            return None;
        }
        let then = continuation(self.plan, &self.program.constructors, context.last());
        let ending = Ending::new(context.last(), transfer(then, saved.len() as u8), saved);
        Some(Ending { context: (!is_alone).then_some(context), ..ending })
    }

    fn may_share(&self, context: &Context, trace: &Trace) -> bool {
        // Whatever step comes next, there must be room to give up and push the outer frames.
        let mut outer = 0;
        for (depth, &at) in context.steps.iter().enumerate() {
            let distinct = context.registers[..outer].iter().max().map_or(0, |&n| n as usize + 1);
            let pushed = if depth == 1 { outer } else { distinct };
            let is_full = |edge: &Edge| pushed + self.plan.liveness.at(edge.to).len() > SLOTS;
            if self.plan.flow[at].step.edges().iter().any(is_full) {
                return false;
            }
            outer += self.plan.saved(at).count();
        }
        let is_giving_up =
            self.context.steps.split_last().is_some_and(|(_, outer)| outer == context.steps);
        is_giving_up || (self.deserves)(context, trace.path.chance)
    }

    /// Gives a value to whatever frame is on the stack.
    pub(super) fn enter(&self, mut trace: Trace, at: At, value: Value) -> Option<Filled> {
        trace.demand(value);
        match value {
            Value::Node(n) => {
                let Node { head, fields } = trace.nodes[n];
                let Header::Data(tag) = self.header(head) else { return self.run_thunk(trace, n) };
                self.assemble(
                    &trace,
                    &Ending { fields, ..Ending::new(at, Transfer::Return(tag), []) },
                )
            }
            Value::Result(n)
                if trace.operations[n].mode != Mode::Strict
                    || trace.operations[n].op == Op::Chr =>
            {
                None
            }
            _ => self.assemble(&trace, &Ending::new(at, Transfer::Enter, []).with_value(value)),
        }
    }

    pub(super) fn call_unknown(
        &self,
        trace: &Trace,
        at: At,
        function: Value,
        args: &[Value],
    ) -> Option<Filled> {
        if !trace.frames.is_empty() || function.is_late() {
            return None;
        }
        let then = Continuation {
            table: args.len() as u32 - 1,
            bits: self.config.code_bits() as u8,
            expect: Expect::Family,
            family: self.config.function_tag(),
            keep: false,
        };
        self.assemble(
            trace,
            &Ending::new(at, Transfer::Eval(then), args.iter().copied()).with_value(function),
        )
    }

    pub(super) fn stop(&self, trace: &Trace, at: At, transfer: Transfer) -> Option<Filled> {
        self.assemble(trace, &Ending::new(at, transfer, []))
    }
}
