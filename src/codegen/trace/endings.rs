//! The transfers that can end a trace, and what each leaves in the registers and in hand.

use super::{Filled, Node, Trace, Tracer, Value, slot};
use crate::codegen::flow::{Arg, At};
use crate::codegen::odds::Event;
use crate::codegen::tables::Context;
use crate::machine::{
    Continuation, Expect, FIELDS, Header, Mode, Op, REGISTERS, SAVED, Source, Transfer, VALUE,
};

pub(super) struct Ending {
    pub at: At,
    pub transfer: Transfer,
    /// What waits, if it needs code of its own.
    pub context: Option<Context>,
    pub registers: [Value; REGISTERS],
    pub fields: [Value; FIELDS],
}

impl Ending {
    pub fn new(at: At, transfer: Transfer, bottom: impl IntoIterator<Item = Value>) -> Ending {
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
        let mut ending = match trace.frames[..] {
            [] => Ending::new(to, Transfer::Jump(to.0), []),
            _ => self.call(trace, to)?,
        };
        let aliases = ending.context.as_ref().map_or(&[][..], |context| &context.aliases);
        for (n, &(var, value)) in trace.scope.iter().enumerate() {
            match slot(n) {
                _ if aliases.iter().any(|&(alias, _)| alias == var) => {}
                Source::Field(n) => ending.fields[n as usize] = value,
                Source::Register(n) => ending.registers[n as usize] = value,
                _ => unreachable!("a slot is a field or a register"),
            }
        }
        self.assemble(trace, &ending)
    }

    /// Evaluates `value`, as the step `by` asks, for the cases of the step at `at`.
    pub(super) fn eval(&self, mut trace: Trace, by: At, at: At, value: Value) -> Option<Filled> {
        self.await_value(&mut trace, at, value)?;
        trace.events.push(Event::Evaluated(by));
        if self.given.distrusts(by) {
            trace.events.extend(self.given.suspects.iter().copied().map(Event::Suspected));
        }
        let ending = self.waiting(&trace, SAVED, |then, _| Transfer::Eval(then))?;
        self.assemble(&trace, &ending.with_value(value))
    }

    /// Overwrites a node that an earlier template allocated.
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

    /// Gives a value to whatever frame is on the stack.
    pub(super) fn enter(&self, mut trace: Trace, at: At, value: Value) -> Option<Filled> {
        trace.demand(value);
        match value {
            Value::Node(n) => {
                let Node { head, fields, .. } = trace.nodes[n];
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

    /// Evaluates a function, under a continuation that picks its entry for so many arguments.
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
