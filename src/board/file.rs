//! The tables of a board file. `docs/adding-a-board.md` describes each key.

use serde::{Deserialize, Serialize};

use crate::machine::{Config, Overflow, SdramChip};

/// Text that is safe to write into Verilog, Tcl, constraints, a Makefile or a command.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Name, String> {
        let plain = |c: char| c.is_ascii_alphanumeric() || " ._/-".contains(c);
        if text.starts_with(|c: char| c.is_ascii_alphanumeric()) && text.chars().all(plain) {
            return Ok(Name(text));
        }
        Err(format!("{text:?} is not a name: use letters and digits, then also space . _ / -"))
    }
}

impl std::ops::Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Family {
    Ecp5,
    Gowin,
    Xilinx7,
    Intel,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Device {
    pub family: Family,
    pub part: Name,
    /// For ECP5.
    pub package: Option<Name>,
    /// For ECP5.
    pub speed: Option<u8>,
    /// For Gowin and Intel: the family as their tools name it.
    pub series: Option<Name>,
    pub luts: u32,
    pub block_rams: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Oscillator {
    pub pin: Name,
    pub mhz: f64,
    /// The most that the core's clock may be. Without it, the oscillator drives the core.
    pub core_mhz: Option<f64>,
    pub standard: Option<Name>,
}

/// `rx` and `tx` are as the FPGA sees them.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Uart {
    pub rx: Name,
    pub tx: Name,
    pub baud: u32,
    pub standard: Option<Name>,
}

/// The pins have the data sheet's names, and bit 0 comes first.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    /// In place of the clock's own `core_mhz`, when the heap is here.
    pub core_mhz: Option<f64>,
    pub clk: Name,
    pub cke: Name,
    pub cs_n: Name,
    pub ras_n: Name,
    pub cas_n: Name,
    pub we_n: Name,
    pub ba: Vec<Name>,
    pub a: Vec<Name>,
    pub dqm: Vec<Name>,
    pub dq: Vec<Name>,
    pub standard: Option<Name>,
    pub chip: SdramChip,
}

/// Pins that are wired alike, such as LEDs or buttons. The first is bit 0.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    pub pins: Vec<Name>,
    #[serde(default)]
    pub active: Level,
    pub standard: Option<Name>,
    pub pull: Option<Pull>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    High,
    Low,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Pull {
    Up,
    Down,
}

/// The parameters of a core that someone has chosen, in a board file or with flags.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CoreChoices {
    pub int_width: Option<u32>,
    pub overflow: Option<Overflow>,
    pub heap: Option<u32>,
    pub stack: Option<u32>,
    pub templates: Option<u32>,
    pub speculation: Option<bool>,
}

impl CoreChoices {
    /// `core`, with these choices in place of its own.
    pub fn over(&self, mut core: Config) -> Config {
        core.int_width = self.int_width.unwrap_or(core.int_width);
        core.overflow = self.overflow.unwrap_or(core.overflow);
        core.heap = self.heap.unwrap_or(core.heap);
        core.stack = self.stack.unwrap_or(core.stack);
        core.templates = self.templates.unwrap_or(core.templates);
        core.speculation = self.speculation.unwrap_or(core.speculation);
        core
    }
}
