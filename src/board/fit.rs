//! How many block RAMs a core takes, and so which core a device has room for.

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

/// The blocks that the heap, the stack and the code take.
fn blocks(family: Family, core: &Config) -> [u32; 3] {
    let memory = |depth: u32, width: u32| {
        shapes(family).map(|(d, w)| depth.div_ceil(d) * width.div_ceil(w)).min().unwrap_or(0)
    };
    let encoding = Encoding::new(*core);
    let node = encoding.header_bits() + FIELDS as u32 * encoding.atom_bits();
    let update = 1 + core.address_bits();
    let frame =
        Encoding::continuation_layout(core).width + update + SAVED as u32 * encoding.atom_bits();
    [
        BANKS as u32 * (memory(core.rows(), node) + memory(core.rows(), 2)),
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
