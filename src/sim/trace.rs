//! The simulator's side of the core's `trace_o`.

use super::slow::SlowUnit;
use super::{Simulator, Status};
use crate::machine::{Bits, Layout, VALUE};

impl Simulator {
    /// The fields of [`Simulator::trace`].
    pub fn trace_layout(&self) -> &Layout {
        &self.trace.layout
    }

    /// What the core's `result_o` shows once it is done: the value register, read as an integer.
    pub fn result(&self) -> i64 {
        self.config.wrap(self.trace.encoding.atom(self.state.registers[VALUE]) as i64)
    }

    /// What the core's `trace_o` shows during the cycle that the next [`Simulator::step`] runs.
    pub fn trace(&self) -> Bits {
        let (at, state) = (&self.trace, &self.state);
        let encoding = &at.encoding;
        let mut word = Bits::zero(at.layout.width);
        if let Status::Halting(stop) | Status::Halted(stop) = self.status {
            word.put(at.stopped, true);
            if let Some(fault) = stop {
                word.put(at.faulted, true);
                word.put(at.fault_kind, fault.kind as u8);
                word.put(at.fault_template, fault.template);
                word.put(at.fault_unit, fault.unit);
            }
            return word;
        }
        word.put(at.template, state.template);
        word.put(at.phase, self.collector.phase as u8);
        word.put(at.depth, state.stack.len() as u32);
        if let Some(top) = state.stack.last() {
            word.put(at.top_table, top.then.table);
            word.put(at.top_updates, top.update.is_some());
            word.put(at.top_update, top.update.unwrap_or(0));
        }
        let in_hand =
            at.registers.iter().zip(&state.registers).chain(at.fields.iter().zip(&state.fields));
        in_hand.for_each(|(&field, &atom)| word.put(field, encoding.atom(atom)));
        for (at, address) in at.writes.iter().zip(self.heap.writes) {
            let Some(address) = address else { continue };
            let node = &self.heap[address];
            word.put(at.valid, true);
            word.put(at.address, address);
            word.put(at.header, encoding.header(node.header));
            at.fields
                .iter()
                .zip(node.fields)
                .for_each(|(&at, atom)| word.put(at, encoding.atom(atom)));
        }
        if let SlowUnit::Asking(request) = self.slow {
            word.put(at.io_valid, true);
            word.put(at.io_write, request.write);
            word.put(at.io_address, request.address as u64);
            word.put(at.io_data, request.data as u64);
        }
        word
    }
}
