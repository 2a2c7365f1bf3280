//! One step as the harness gets it: what the core should show, and what to drive it with.

use serde_json::{Value, json};

use crate::devices::Access;
use crate::machine::{Bits, Config, Field, Layout, Trace, index_bits};
use crate::rtl::{core, merge};
use crate::sim::{Outcome, Simulator};

pub(super) struct Format {
    /// `trace_o`, then the core's other outputs, in the order of `redgen_lockstep`.
    pub observed: Layout,
    /// The same, and then the inputs.
    record: Layout,
    trace: Trace,
    io_valid: Field,
    io_write: Field,
    io_address: Field,
    io_data: Field,
    halted: Field,
    faulted: Field,
    fault_kind: Field,
    fault_template: Field,
    fault_unit: Field,
    result: Field,
    frozen_cycles: Field,
    /// Whether `frozen_cycles` is compared.
    timed: Field,
    reset: Field,
    code_write: Field,
    code_address: Field,
    ready: Field,
    reply: Field,
}

impl Format {
    pub fn new(config: &Config) -> Format {
        let trace = Trace::new(config);
        let (int, code) = (config.int_width, config.code_bits());
        // A freeze longer than this is a hang: it is ample for the SDRAM to start, for the caches
        // to be cleared, or for the misses of one step.
        let start = config.external.map_or(0, |it| it.sdram.cycles().power_up as u32);
        let longest_freeze = start + config.most_lines() + (1 << 14);
        let mut layout = trace.layout.clone();
        Format {
            trace,
            io_valid: layout.field("io_valid_o", 1),
            io_write: layout.field("io_write_o", 1),
            io_address: layout.field("io_address_o", int),
            io_data: layout.field("io_data_o", int),
            halted: layout.field("halted_o", 1),
            faulted: layout.field("faulted_o", 1),
            fault_kind: layout.field("fault_kind_o", 3),
            fault_template: layout.field("fault_template_o", code),
            fault_unit: layout.field("fault_unit_o", 3),
            result: layout.field("result_o", int),
            frozen_cycles: layout.field("frozen_cycles", index_bits(longest_freeze)),
            observed: layout.clone(),
            timed: layout.field("timed", 1),
            reset: layout.field("reset", 1),
            code_write: layout.field("code_write", 1),
            code_address: layout.field("code_address", code),
            ready: layout.field("ready", 1),
            reply: layout.field("reply", int),
            record: layout,
        }
    }

    /// For the harness's templates.
    pub fn context(&self, config: &Config) -> Value {
        let inputs = self.record.fields[self.observed.fields.len()..].iter();
        let inputs = inputs
            .map(|(name, at)| json!({ "name": name, "offset": at.offset, "width": at.width }));
        let mut context = json!({
            "observed_bits": self.observed.width,
            "record_bits": self.record.width.next_multiple_of(32),
            "frozen_bits": self.frozen_cycles.width,
            "memory_words": config.memory_words(),
            "stimulus": inputs.collect::<Value>(),
        });
        merge(&mut context, core::ports(config));
        context
    }

    fn widened(&self, mut word: Bits) -> Bits {
        word.0.resize(self.record.width.div_ceil(32) as usize, 0);
        word
    }

    /// A cycle of reset. Nothing is compared, so a word of code can take the trace's place.
    pub fn reset(&self, code: Option<(usize, &Bits)>) -> Bits {
        let mut record = self.widened(code.map_or_else(Bits::default, |(_, word)| word.clone()));
        record.put(self.reset, true);
        if let Some((address, _)) = code {
            record.put(self.code_write, true);
            record.put(self.code_address, address as u64);
        }
        record
    }

    /// What the core should show in the cycle that the reference is about to run.
    pub fn expect(&self, reference: &Simulator) -> Bits {
        let mut record = self.widened(reference.trace());
        if record.get(self.trace.io_valid) != 0 {
            let write = record.get(self.trace.io_write);
            record.put(self.io_valid, true);
            record.put(self.io_write, write);
            record.put(self.io_address, record.get(self.trace.io_address));
            record.put(self.io_data, write * record.get(self.trace.io_data));
        }
        let Some(outcome) = reference.outcome() else { return record };
        record.put(self.halted, true);
        if let Outcome::Fault(fault) = outcome {
            record.put(self.faulted, true);
            record.put(self.fault_kind, fault.kind as u8);
            record.put(self.fault_template, fault.template);
            record.put(self.fault_unit, fault.unit);
        } else {
            record.put(self.result, reference.result() as u64);
        }
        record
    }

    /// Adds the cycles for which an external heap should have frozen the core.
    pub fn time(&self, record: &mut Bits, frozen_cycles: u64) {
        record.put(self.timed, true);
        record.put(self.frozen_cycles, frozen_cycles);
    }

    /// Adds the devices' answer. Inputs that the core should ignore get `noise`.
    pub fn answer(&self, record: &mut Bits, accepted: Option<Access>, noise: u64) {
        let idle = record.get(self.io_valid) == 0;
        let read = accepted.filter(|access| !access.write);
        record.put(self.ready, accepted.is_some() || idle && noise >> 63 != 0);
        record.put(self.reply, read.map_or(noise, |access| access.value as u64));
    }
}
