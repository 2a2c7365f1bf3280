//! The parameters of a core, and the widths that follow from them.

use serde::{Deserialize, Serialize};

use super::{BANKS, External, SAVED};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Overflow {
    /// An overflowed value is a fault when it is demanded.
    Trap,
    Wrap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Config {
    pub int_width: u32,
    pub overflow: Overflow,
    /// In nodes; rounded down to a whole number in each bank.
    pub heap: u32,
    /// In atoms; rounded down to whole frames.
    pub stack: u32,
    /// Size of the code memory.
    pub templates: u32,
    /// Whether the core can run operations whose results may never be demanded.
    pub speculation: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub external: Option<External>,
}

impl Default for Config {
    /// The core that fits an ECP5-85F.
    fn default() -> Self {
        Config {
            int_width: 32,
            overflow: Overflow::Trap,
            heap: 8192,
            stack: 2048 * SAVED as u32,
            templates: 2048,
            speculation: true,
            external: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{flag} must be from {least} to {most}, not {given}")]
pub struct ConfigError {
    pub flag: &'static str,
    pub least: u32,
    pub most: u32,
    pub given: u32,
}

impl Config {
    pub const MAX_TEMPLATES: u32 = 1 << 16;

    /// Refuses a core that cannot work.
    pub fn check(&self) -> Result<(), ConfigError> {
        let limits = [
            ("--int-width", self.int_width, 16, 64),
            ("--heap", self.heap, if self.external.is_some() { 256 } else { 64 }, 1 << 22),
            ("--stack", self.stack, 8 * SAVED as u32, 1 << 22),
            ("--templates", self.templates, 64, Self::MAX_TEMPLATES),
        ];
        match limits.into_iter().find(|&(_, given, least, most)| !(least..=most).contains(&given)) {
            Some((flag, given, least, most)) => Err(ConfigError { flag, least, most, given }),
            None => Ok(()),
        }
    }

    /// Nodes in each heap bank.
    pub fn rows(&self) -> u32 {
        self.heap / BANKS as u32
    }

    pub fn frames(&self) -> u32 {
        self.stack / SAVED as u32
    }

    /// Enough to count the frames of a full stack.
    pub fn depth_bits(&self) -> u32 {
        index_bits(self.frames() + 1)
    }

    pub fn address_bits(&self) -> u32 {
        index_bits(self.rows()) + index_bits(BANKS as u32)
    }

    pub fn code_bits(&self) -> u32 {
        index_bits(self.templates)
    }

    pub fn tag_bits(&self) -> u32 {
        self.code_bits() + 1
    }

    /// Set in the tag of a function, whose other bits are the address of its entries.
    /// Constructors' tags are all below it.
    pub fn function_tag(&self) -> u32 {
        1 << self.code_bits()
    }

    pub fn payload_bits(&self) -> u32 {
        self.int_width.max(self.address_bits() + self.tag_bits())
    }

    /// The integer that the low `int_width` bits of `value` stand for.
    #[inline]
    pub fn wrap(&self, value: i64) -> i64 {
        sign_extend(value, self.int_width)
    }
}

/// The bits needed to number `count` things.
pub fn index_bits(count: u32) -> u32 {
    count.next_power_of_two().ilog2()
}

#[inline]
pub(super) fn sign_extend(value: i64, width: u32) -> i64 {
    value << (64 - width) >> (64 - width)
}
