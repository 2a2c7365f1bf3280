//! The description of the machine: the one thing that compiler, simulator and RTL all know.
//!
//! `docs/machine.md` explains the design. The types here fix its shape and its encodings.

mod atom;
mod bits;
mod collection;
mod config;
mod encoding;
mod fault;
mod image;
mod listing;
mod names;
mod sdram;
mod stores;
mod template;
mod trace;

pub use atom::{Address, Atom, Code, Header, Kind, Node, Tag};
pub use bits::{Bits, Field, Layout};
pub use collection::{PACE, Phase, QUEUE_BUSY, STARVED, STOCKED, Size};
pub use config::{Config, ConfigError, Overflow, index_bits};
pub use encoding::Encoding;
pub use fault::{Fault, FaultKind};
pub use image::{Image, Note, Place};
pub use names::{Beginning, Case, Name, Names};
pub use sdram::{Sdram, SdramChip, SdramCycles, SdramError};
pub use stores::{BUS_ADDRESS_BITS, BUS_LENGTH_BITS, BUS_WIDTH, External, Shape, Store};
pub use template::{Alloc, Alu, Continuation, Expect, Mode, Op, Source, Template, Transfer};
pub use trace::Trace;

/// Registers that a template reads and refills.
pub const REGISTERS: usize = 6;
/// The register that names the atom to evaluate, and receives its value.
pub const VALUE: usize = REGISTERS - 1;
/// Atoms in a stack frame: every register but [`VALUE`].
pub const SAVED: usize = REGISTERS - 1;
/// Atoms in a heap node.
pub const FIELDS: usize = 4;
/// Literals in a template. The first is a whole atom, the others are short.
pub const LITERALS: usize = 3;
/// Nodes that a template can allocate.
pub const ALLOCS: usize = 2;
/// Operations that a template can run side by side.
pub const ALUS: usize = 2;
/// Heap banks. Each takes one write a cycle, and the low bits of an address choose one.
pub const BANKS: usize = 4;

/// The device that is standard input and output, a byte at a time. Reads -1 at the end of input.
pub const CONSOLE_PORT: i64 = 0;
/// The device that takes the bytes of the message of `error`.
pub const MESSAGE_PORT: i64 = 1;
