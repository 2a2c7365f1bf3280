//! How much memory a core takes, and so which core a board has room for.

use serde::Serialize;

use super::{CoreChoices, Device, Family};
use crate::machine::{Config, Encoding, External};

/// Block RAMs that the rest of a board takes: the loader's input buffer.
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
    pub const GOWIN: LutRam = LutRam { shallow: 32, small: 256, narrow: 2 };

    fn holds(self, depth: u32, width: u32) -> bool {
        depth <= self.shallow || depth <= self.small && width <= self.narrow
    }
}

/// The blocks that the heap, the stack and the code take. Synthesis has the last word.
fn blocks(family: Family, core: &Config) -> [u32; 3] {
    let memory = |depth: u32, width: u32| {
        // Vivado builds the next power of two (UG906), where Yosys takes only what is needed.
        let depth = if family == Family::Xilinx7 { depth.next_power_of_two() } else { depth };
        let least = shapes(family).map(|(d, w)| depth.div_ceil(d) * width.div_ceil(w)).min();
        least.filter(|_| family != Family::Gowin || !LutRam::GOWIN.holds(depth, width)).unwrap_or(0)
    };
    let [heap @ .., stack] = core.stores().map(|it| it.copies * memory(it.lines, it.line_width));
    [heap.iter().sum(), stack, memory(core.templates, Encoding::new(*core).template.width)]
}

pub(super) fn check(device: &Device, core: &Config) -> Result<(), String> {
    core.check().map_err(|error| error.to_string())?;
    core.check_sdram().map_err(|error| error.to_string())?;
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

/// An external core as `choices` change it. The sizes that they leave open are cut down until the
/// SDRAM holds them, and then the caches until the device does, if they can be.
pub(super) fn external(device: &Device, full: Config, choices: &CoreChoices) -> Config {
    let share = |percent: u32| {
        choices.over(Config {
            heap: full.heap / 100 * percent,
            stack: full.stack / 100 * percent,
            ..full
        })
    };
    let held = |core: &Config| core.check().is_ok() && core.check_sdram().is_ok();
    let core = (1..=100).rev().map(share).find(held).unwrap_or(share(100));
    let halved = |(cache, window): (u32, u32)| {
        let halve = |it: External| External {
            cache: (it.cache >> cache).max(64),
            window: (it.window >> window).max(2),
            ..it
        };
        Config { external: core.external.map(halve), ..core }
    };
    // How often to halve the heap's cache and the stack's window. The window misses least.
    let halvings = [(0, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 2), (3, 3)];
    halvings.into_iter().map(halved).find(|core| check(device, core).is_ok()).unwrap_or(core)
}
