//! The layout of `trace_o`, by which the RTL is held to the simulator in every cycle.

use super::{ALLOCS, Config, Encoding, FIELDS, Field, Layout, REGISTERS};

/// The state at the start of a cycle, the heap writes that the last cycle made, and the I/O port.
/// Whatever is not valid is zero, and once the core has stopped only the fault is.
#[derive(Clone, Debug)]
pub struct Trace {
    pub layout: Layout,
    pub encoding: Encoding,
    pub stopped: Field,
    pub faulted: Field,
    pub fault_kind: Field,
    pub fault_template: Field,
    pub fault_unit: Field,
    pub template: Field,
    pub phase: Field,
    pub depth: Field,
    pub top_table: Field,
    pub top_updates: Field,
    pub top_update: Field,
    pub registers: [Field; REGISTERS],
    pub fields: [Field; FIELDS],
    pub writes: [Write; ALLOCS + 1],
    pub io_valid: Field,
    pub io_write: Field,
    pub io_address: Field,
    pub io_data: Field,
    /// The core waits for its external heap, and no other field is valid.
    pub frozen: Field,
}

#[derive(Clone, Copy, Debug)]
pub struct Write {
    pub fields: [Field; FIELDS],
    pub header: Field,
    pub address: Field,
    pub valid: Field,
}

impl Trace {
    pub fn new(config: &Config) -> Trace {
        let encoding = Encoding::new(*config);
        let (atom, address, code) =
            (encoding.atom_bits(), config.address_bits(), config.code_bits());
        let mut t = Layout::default();
        Trace {
            stopped: t.field("stopped", 1),
            fault_template: t.field("fault_template", code),
            fault_kind: t.field("fault_kind", 3),
            fault_unit: t.field("fault_unit", 3),
            faulted: t.field("faulted", 1),
            template: t.field("template", code),
            phase: t.field("phase", 3),
            depth: t.field("depth", config.depth_bits()),
            top_table: t.field("top_table", code),
            top_updates: t.field("top_updates", 1),
            top_update: t.field("top_update", address),
            registers: t.array("register", atom),
            fields: t.array("field", atom),
            writes: std::array::from_fn(|n| Write {
                fields: t.array(&format!("write{n}_field"), atom),
                header: t.field(format!("write{n}_header"), encoding.header_bits()),
                address: t.field(format!("write{n}_address"), address),
                valid: t.field(format!("write{n}_valid"), 1),
            }),
            io_valid: t.field("io_valid", 1),
            io_write: t.field("io_write", 1),
            io_address: t.field("io_address", config.int_width),
            io_data: t.field("io_data", config.int_width),
            frozen: t.field("frozen", 1),
            layout: t,
            encoding,
        }
    }
}
