//! How many block RAMs a core takes, and so which core a device has room for.

use serde::Serialize;

use super::{CoreChoices, Device, Family};
use crate::machine::{BANKS, Config, Encoding, FIELDS, SAVED};

/// The loader's input buffer.
const BESIDE_THE_CORE: u32 = 1;
/// Nodes between one size of heap and the next that is tried.
const HEAP_STEP: usize = 512;

/// The depths and widths that one block can have with two independent ports.
fn shapes(family: Family) -> impl Iterator<Item = (u32, u32)> {
    let (depth, widths): (u32, &[u32]) = match family {
        Family::Ecp5 | Family::Gowin => (16384, &[1, 2, 4, 9, 18]),
        Family::Xilinx7 => (32768, &[1, 2, 4, 9, 18, 36]),
        Family::Intel => (8192, &[1, 2, 4, 9, 18]),
    };
    widths.iter().zip(0..).map(move |(&width, halvings)| (depth >> halvings, width))
}

/// Which memories the Gowin flow puts in LUTs: those of up to `shallow` words, and those of up to
/// `small` words of up to `narrow` bits.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct LutRam {
    shallow: u32,
    small: u32,
    narrow: u32,
}

impl LutRam {
    pub const GOWIN: LutRam = LutRam { shallow: 64, small: 256, narrow: 2 };

    fn holds(self, depth: u32, width: u32) -> bool {
        depth <= self.shallow || depth <= self.small && width <= self.narrow
    }
}

/// The blocks that the heap, the stack and the code take. Synthesis has the last word.
fn blocks(family: Family, core: &Config) -> [u32; 3] {
    let memory = |depth: u32, width: u32| {
        let least = shapes(family).map(|(d, w)| depth.div_ceil(d) * width.div_ceil(w)).min();
        least.filter(|_| family != Family::Gowin || !LutRam::GOWIN.holds(depth, width)).unwrap_or(0)
    };
    let encoding = Encoding::new(*core);
    let (atom, address) = (encoding.atom_bits(), core.address_bits());
    let node = encoding.header_bits() + FIELDS as u32 * atom;
    let frame = Encoding::continuation_layout(core).width + 1 + address + SAVED as u32 * atom;
    // Beside its nodes a bank has their ages, their marks and a list of free rows.
    let bank = [node, 2, 1, address - BANKS.ilog2()].map(|width| memory(core.rows(), width));
    let to_mark = memory(core.heap, address);
    [
        BANKS as u32 * bank.iter().sum::<u32>() + to_mark,
        memory(core.frames(), frame),
        memory(core.templates, encoding.template.width),
    ]
}

pub(super) fn check(device: &Device, core: &Config) -> Result<(), String> {
    core.check().map_err(|error| error.to_string())?;
    let [heap, stack, code] = blocks(device.family, core);
    let (needed, present) = (heap + stack + code + BESIDE_THE_CORE, device.block_rams);
    if needed <= present {
        return Ok(());
    }
    Err(format!(
        "the core does not fit: it needs {needed} block RAMs and the device has {present}. \
         The heap takes {heap} (--heap {}), the stack {stack} (--stack {}) \
         and the code {code} (--templates {})",
        core.heap, core.stack, core.templates
    ))
}

/// The default core, with the sizes that were not chosen cut down until it fits. Stack and code
/// are halved each time that the heap has been. If nothing fits, the core as it was asked for.
pub(super) fn largest(device: &Device, choices: &CoreChoices) -> Config {
    let full = Config::default();
    let smaller = (0..4).flat_map(|halvings| {
        let (stack, templates) = (full.stack >> halvings, full.templates >> halvings);
        let heaps = (full.heap >> (halvings + 1)..=full.heap).rev().step_by(HEAP_STEP);
        heaps.map(move |heap| choices.over(Config { heap, stack, templates, ..full }))
    });
    smaller.into_iter().find(|core| check(device, core).is_ok()).unwrap_or(choices.over(full))
}
