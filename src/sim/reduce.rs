//! The reducer's cycle: finish the last transfer, try a template, and start its transfer.

use std::array;

use super::collector::Orders;
use super::state::{Arrival, Frame, Origin};
use super::{Simulator, alu};
use crate::machine::{
    ALLOCS, ALUS, Address, Atom, Code, Continuation, Expect, FIELDS, Fault, FaultKind, Header,
    Kind, Mode, Node, REGISTERS, SAVED, Source, Template, Transfer, VALUE,
};

/// An error stops the core, with a fault or without.
type Step<T = ()> = Result<T, Option<Fault>>;

/// Every atom that a template can name, by [`Source::index`]. With a place for every byte, an
/// index needs no check.
pub(super) struct Sources([Atom; 256]);

impl Default for Sources {
    fn default() -> Sources {
        Sources([Atom::ZERO; _])
    }
}

impl Sources {
    #[inline]
    pub fn get(&self, index: u8) -> Atom {
        self.0[index as usize]
    }

    #[inline]
    fn gather<const N: usize>(&self, indices: &[u8; N]) -> [Atom; N] {
        array::from_fn(|n| self.get(indices[n]))
    }
}

/// A template with its sources as indices.
pub(super) struct Decoded {
    template: Template,
    operands: [[u8; 2]; ALUS],
    nodes: [[u8; FIELDS]; ALLOCS],
    registers: [u8; REGISTERS],
    fields: [u8; FIELDS],
}

impl Decoded {
    pub fn new(template: Template) -> Decoded {
        let index = |source: Source| source.index() as u8;
        Decoded {
            operands: template
                .alus
                .map(|alu| alu.map_or([0; 2], |it| [it.left, it.right].map(index))),
            nodes: template
                .allocs
                .map(|alloc| alloc.map_or([0; FIELDS], |it| it.fields.map(index))),
            registers: template.registers.map(index),
            fields: template.fields.map(index),
            template,
        }
    }
}

impl Simulator {
    #[inline]
    pub(super) fn reduce(&mut self, orders: Orders) -> Step {
        if orders.exhausted {
            return Err(self.fault(FaultKind::HeapExhausted));
        }
        let arrival = self.state.arrival.take();
        if let Some(arrival) = arrival {
            self.arrive(arrival, orders.marking)?;
        }
        if let Some(exit) = self.state.exit.take() {
            self.state.template = exit;
            Ok(())
        } else if orders.wait {
            Ok(())
        } else if let Some(value) = self.state.detour.take() {
            self.counts[self.state.previous as usize].stale += 1;
            self.state.origin = None;
            self.state.registers = [Atom::ZERO; REGISTERS];
            self.enter(value)
        } else {
            self.instantiate(arrival.map(Arrival::address), orders.marking)
        }
    }

    fn fault(&self, kind: FaultKind) -> Option<Fault> {
        Some(Fault { kind, template: self.state.template, unit: Fault::TEMPLATE })
    }

    /// Makes the write that the last transfer left, now that the node it fetched is in hand.
    #[inline]
    fn arrive(&mut self, arrival: Arrival, marking: bool) -> Step {
        let address = arrival.address();
        let state = &mut self.state;
        let header = self.heap[address].header;
        // The pointers in a node are about to leave it, and the collector must not miss them.
        let overwritten = match arrival {
            Arrival::Thunk { .. } => !matches!(header, Header::Data(_)),
            Arrival::Consumed(_) => true,
            Arrival::Write(..) => false,
        };
        if marking && overwritten && self.heap.is_old(address) {
            self.collector.rescue(&state.fields);
        }
        match (arrival, header) {
            (Arrival::Write(_, Header::Value), _) => {
                self.heap.overwrite(address, Node::value(state.registers[VALUE]));
            }
            (Arrival::Write(_, header), _) => {
                self.heap.overwrite(address, Node { header, fields: state.fields });
            }
            (Arrival::Consumed(_), _) => self.heap.release(address),
            (_, Header::Data(tag)) => {
                state.detour = Some(Atom::pointer(Kind::SharedData, address, tag));
            }
            (_, Header::Value) => state.detour = Some(state.fields[0].shared()),
            (_, Header::Hole(template)) => {
                return Err(Some(Fault {
                    kind: FaultKind::BlackHole,
                    template,
                    unit: Fault::TEMPLATE,
                }));
            }
            // Update avoidance: nothing else can ask for this thunk's value.
            (Arrival::Thunk { needed: false, .. }, _) => self.heap.release(address),
            (_, Header::Thunk(code) | Header::Select(_, code)) => {
                let top =
                    state.stack.last_mut().expect("a thunk is entered with a frame to return to");
                let node = match top.update {
                    // One value will do for both thunks, so a chain of them takes no stack.
                    Some(outer) => Node::value(Atom::pointer(Kind::SharedThunk, outer, 0)),
                    None => Node::hole(code),
                };
                top.update.get_or_insert(address);
                self.heap.overwrite(address, node);
            }
        }
        // A stale pointer is mended where it came from, so that it costs no second detour. Not
        // while marking, as the collector would lose sight of the thunk.
        if let (Some(value), Some(origin), false) = (state.detour, state.origin, marking) {
            let mut node = self.heap[origin.address];
            node.fields = node.fields.map(Atom::shared);
            node.fields[origin.field as usize] = value;
            self.heap.overwrite(origin.address, node);
        }
        Ok(())
    }

    /// Tries the current template. New nodes keep out of the bank of `written`.
    #[inline]
    fn instantiate(&mut self, written: Option<Address>, marking: bool) -> Step {
        let code = self.state.template;
        let decoded = &self.code[code as usize];
        let template = &decoded.template;
        let counts = &mut self.counts[code as usize];

        let sources = &mut self.sources;
        sources.0[Source::FIRST_REGISTER..Source::FIRST_FIELD]
            .copy_from_slice(&self.state.registers);
        sources.0[Source::FIRST_FIELD..Source::FIRST_LITERAL].copy_from_slice(&self.state.fields);
        sources.0[Source::FIRST_LITERAL..][..template.literals.len()]
            .copy_from_slice(&template.literals);

        let (mut unready, mut failed, mut fault) = (false, false, None);
        let mut wanted = template.allocs.map(|alloc| alloc.is_some());
        let (mut speculated, mut deferred) = (0, [false; ALLOCS]);
        for (unit, alu) in template.alus.iter().enumerate() {
            let Some(alu) = alu else { continue };
            let [left, right] = sources.gather(&decoded.operands[unit]);
            let here = |kind| Fault { kind, template: code, unit: unit as u8 };
            let ready = alu::ready(alu.op, left, right);
            let result = match alu.mode {
                Mode::Speculate if !ready => {
                    deferred[unit] = true;
                    continue;
                }
                _ if !ready => Err(alu::blame(left, right, here)),
                Mode::Test => {
                    failed |= !alu::holds(alu.op, left, right);
                    continue;
                }
                _ if alu.op.is_slow() => continue,
                _ => alu::compute(alu, left, right, &self.config).map_err(here),
            };
            if alu.mode == Mode::Speculate {
                wanted[unit] = false;
            }
            if matches!(alu.mode, Mode::Lazy | Mode::Speculate) {
                speculated += 1;
            } else {
                unready |= !ready;
                fault = fault.or(result.err());
            }
            sources.0[Source::FIRST_ALU + unit] = result.unwrap_or_else(Atom::poison);
        }

        if let (true, Some(exit)) = (unready, template.unready) {
            counts.unready += 1;
            let slow = template.alus[0].is_some_and(|alu| alu.op.is_slow());
            self.state.template = if slow { code } else { template.otherwise };
            if slow || exit != template.otherwise {
                counts.waits += 1;
                self.state.exit = Some(exit);
            }
            return Ok(());
        }
        if failed {
            counts.exits += 1;
            self.state.template = template.otherwise;
            return Ok(());
        }
        if let Some(alu) = template.alus[0].filter(|alu| alu.op.is_slow() && !unready) {
            let [left, right] = sources.gather(&decoded.operands[0]);
            let Some(answer) = self.slow.ask(alu.op, left, right, &self.config) else {
                counts.waits += 1;
                return Ok(());
            };
            sources.0[Source::FIRST_ALU] =
                answer.map_err(|kind| Fault { kind, template: code, unit: 0 })?;
        }
        if fault.is_some() {
            return Err(fault);
        }

        let mut addresses = [0; ALLOCS];
        for (slot, alloc) in template.allocs.iter().enumerate() {
            let (Some(alloc), true) = (alloc, wanted[slot]) else { continue };
            addresses[slot] = self.heap.take(slot, written);
            let pointer = alloc.header.pointer(addresses[slot]);
            sources.0[Source::FIRST_NEW + slot] = pointer;
            if deferred[slot] {
                sources.0[Source::FIRST_ALU + slot] = pointer;
                counts.deferred += 1;
            }
        }
        let mut share = template.share;
        while share != 0 {
            let atom = &mut sources.0[share.trailing_zeros() as usize];
            *atom = atom.shared();
            share &= share - 1;
        }
        for (slot, alloc) in template.allocs.iter().enumerate() {
            let (Some(alloc), true) = (alloc, wanted[slot]) else { continue };
            let node = Node { header: alloc.header, fields: sources.gather(&decoded.nodes[slot]) };
            self.heap.initialise(slot, addresses[slot], node);
            counts.allocated += 1;
        }
        if marking && matches!(template.transfer, Transfer::Fill { .. }) {
            self.collector.rescue(&self.state.fields);
        }
        let owner = self.state.registers[VALUE];
        self.state.origin = match template.registers[VALUE] {
            Source::Field(field) if self.state.opened && owner.kind == Kind::SharedData => {
                Some(Origin { address: owner.address(), field })
            }
            _ => None,
        };
        self.state.opened = false;
        self.state.registers = sources.gather(&decoded.registers);
        self.state.fields = sources.gather(&decoded.fields);
        self.state.previous = code;
        counts.runs += 1;
        counts.speculated += speculated;
        if self.checked {
            self.check_invariants();
        }
        self.transfer(template.transfer, addresses[0])
    }

    #[inline]
    fn transfer(&mut self, transfer: Transfer, first_new: Address) -> Step {
        let target = self.state.registers[VALUE];
        if matches!(transfer, Transfer::Eval(_) | Transfer::Enter) && target.is_thunk() {
            self.counts[self.state.template as usize].thunks += 1;
        }
        match transfer {
            Transfer::Jump(to) => self.state.template = to,
            Transfer::Call { to, then, saved, boxed } => {
                self.push(then, saved as usize, boxed.then_some(first_new))?;
                self.state.template = to;
            }
            Transfer::Eval(then) if target.is_thunk() => {
                self.push(then, SAVED, None)?;
                self.start_thunk(target, then.keep);
            }
            Transfer::Eval(then) => {
                self.state.template = self.choose(then, target)?;
                self.open(target, then.keep);
            }
            Transfer::Enter => self.enter(target)?,
            Transfer::Return(tag) => self.pop(Atom::con(tag), true)?,
            Transfer::Fill { to, header } => {
                self.state.arrival = Some(Arrival::Write(target.address(), header));
                self.state.template = to;
            }
            Transfer::Fail(kind) => return Err(self.fault(kind)),
            Transfer::Halt => return Err(None),
        }
        Ok(())
    }

    #[inline]
    fn enter(&mut self, target: Atom) -> Step {
        if target.is_thunk() {
            self.start_thunk(target, false);
            return Ok(());
        }
        self.open(target, self.state.stack.last().is_some_and(|top| top.then.keep));
        self.pop(target, target.is_pointer())
    }

    /// Fetches a thunk and, trusting the hint, its code.
    #[inline(always)]
    fn start_thunk(&mut self, pointer: Atom, keep: bool) {
        let address = pointer.address();
        self.state.template = pointer.hint();
        self.state.opened = false;
        self.state.registers[VALUE] = pointer;
        self.state.fields = self.heap.fetch(address).fields;
        self.state.arrival = Some(Arrival::Thunk { address, needed: keep || pointer.is_shared() });
    }

    /// Takes the fields of a value in hand.
    #[inline(always)]
    fn open(&mut self, value: Atom, keep: bool) {
        self.state.fields = match value.kind {
            Kind::SharedData => self.heap.fetch(value.address()).fields.map(Atom::shared),
            Kind::Data => self.heap.fetch(value.address()).fields,
            _ => [Atom::ZERO; FIELDS],
        };
        self.state.opened = true;
        if value.kind == Kind::Data && !keep {
            self.state.arrival = Some(Arrival::Consumed(value.address()));
        }
    }

    #[inline(always)]
    fn push(&mut self, then: Continuation, count: usize, update: Option<Address>) -> Step {
        if self.state.stack.len() == self.config.frames() as usize {
            return Err(self.fault(FaultKind::StackOverflow));
        }
        let saved =
            array::from_fn(|n| if n < count { self.state.registers[n] } else { Atom::ZERO });
        self.state.stack.push(Frame { then, update, saved });
        self.stats.peak_stack = self.stats.peak_stack.max(self.state.stack.len() as u64);
        Ok(())
    }

    /// Gives a value, whose fields are in hand if it has any, to the top frame.
    #[inline(always)]
    fn pop(&mut self, value: Atom, has_fields: bool) -> Step {
        let frame = self.state.stack.pop().expect("the first template's frame halts the core");
        self.state.template = self.choose(frame.then, value)?;
        self.state.registers[..SAVED].copy_from_slice(&frame.saved);
        self.state.registers[VALUE] = value;
        self.state.opened = true;
        match frame.update {
            Some(address) if has_fields => {
                self.state.registers[VALUE] =
                    Atom::pointer(Kind::SharedData, address, value.hint());
                self.state.fields = self.state.fields.map(Atom::shared);
                self.state.arrival = Some(Arrival::Write(address, Header::Data(value.hint())));
            }
            Some(address) => self.state.arrival = Some(Arrival::Write(address, Header::Value)),
            None => {}
        }
        Ok(())
    }

    /// The template that a continuation has for a value.
    #[inline(always)]
    fn choose(&self, then: Continuation, value: Atom) -> Step<Code> {
        if value.kind == Kind::Poison {
            return Err(value.fault());
        }
        let member = value.has_tag() && (value.hint() ^ then.family) >> then.bits == 0;
        if then.expect == Expect::Any || member {
            return Ok(then.table | value.hint() & ((1 << then.bits) - 1));
        }
        let open = then.expect == Expect::Open && value.has_tag();
        let kind = if open { FaultKind::FailedMatch } else { FaultKind::TypeError };
        // An application has no table of its own to be known by.
        if then.family >= self.config.function_tag() {
            return Err(self.fault(kind));
        }
        Err(Some(Fault { kind, template: then.table, unit: Fault::TABLE }))
    }
}
