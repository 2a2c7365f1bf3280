//! The transfers that can end a trace, and what each leaves in the registers and in hand.

use super::{Filled, Node, Trace, Tracer, Value, slot};
use crate::codegen::facts::Fact;
use crate::codegen::flow::{Arg, At};
use crate::codegen::odds::Event;
use crate::codegen::spill::SLOTS;
use crate::codegen::tables::continuation;
use crate::machine::{
    Continuation, Expect, FIELDS, Header, Mode, Op, REGISTERS, Source, Transfer, VALUE,
};

pub(super) struct Ending {
    pub at: At,
    pub transfer: Transfer,
    pub registers: [Value; REGISTERS],
    pub fields: [Value; FIELDS],
}

impl Ending {
    fn new(at: At, transfer: Transfer, bottom: impl IntoIterator<Item = Value>) -> Ending {
        let mut registers = [Value::ZERO; REGISTERS];
        registers.iter_mut().zip(bottom).for_each(|(register, value)| *register = value);
        Ending { at, transfer, registers, fields: [Value::ZERO; FIELDS] }
    }

    fn with_value(mut self, value: Value) -> Ending {
        self.registers[VALUE] = value;
        self
    }
}

impl Tracer<'_> {
    /// Leaves the step at `to` to the next template.
    pub(super) fn jump(&self, trace: &Trace, to: At) -> Option<Filled> {
        let mut ending = match &trace.frame {
            None => Ending::new(to, Transfer::Jump(to.0), []),
            Some(frame) if frame.saved.len() + trace.scope.len() <= SLOTS => {
                let then = continuation(self.plan, &self.program.constructors, frame.at);
                let (saved, boxed) = (frame.saved.len() as u8, then.keep);
                let call = Transfer::Call { to: to.0, then, saved, boxed };
                Ending::new(frame.at, call, frame.saved.iter().map(|&(_, value)| value))
            }
            Some(_) => return None,
        };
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
    pub(super) fn eval(&self, trace: &Trace, by: At, at: At, value: Value) -> Option<Filled> {
        let then = continuation(self.plan, &self.program.constructors, at);
        let ending = self.waiting(trace, at, Transfer::Eval(then), value)?;
        let (mut draft, exits) = self.assemble(trace, &ending)?;
        if trace.fact(value).may_be(Fact::THUNK) {
            draft.events.push(Event::Evaluated(by));
        }
        Some((draft, exits))
    }

    pub(super) fn fill_in(
        &self,
        trace: &Trace,
        at: At,
        pointer: Value,
        node: Node,
    ) -> Option<Filled> {
        let fill = Transfer::Fill { to: at.0, header: self.header(node.head) };
        let ending = self.waiting(trace, at, fill, pointer)?;
        self.assemble(trace, &Ending { fields: node.fields, ..ending })
    }

    /// An ending that keeps what is live across the step at `at` in the bottom registers.
    fn waiting(&self, trace: &Trace, at: At, transfer: Transfer, value: Value) -> Option<Ending> {
        let saved: Vec<_> = self.plan.saved(at).map(|var| trace.value(Arg::Var(var))).collect();
        (trace.frame.is_none() && saved.len() <= VALUE)
            .then(|| Ending::new(at, transfer, saved).with_value(value))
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
        if trace.frame.is_some() || function.is_late() {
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
