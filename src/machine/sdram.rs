//! An SDR SDRAM chip with 16-bit words and four banks, and its timings in cycles of the core.

use serde::{Deserialize, Serialize};

use super::Config;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sdram {
    /// The clock of both core and chip.
    pub khz: u32,
    pub chip: SdramChip,
}

/// Figures from the data sheet. Times are in nanoseconds, but for `ref_ms`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SdramChip {
    pub row_bits: u32,
    pub column_bits: u32,
    /// The shortest clock period at CAS latency 2.
    pub ck: u32,
    /// From the clock to valid data, at CAS latency 2.
    pub ac: u32,
    /// From ACTIVE to READ or WRITE.
    pub rcd: u32,
    /// From PRECHARGE to the bank's next command.
    pub rp: u32,
    /// From ACTIVE to PRECHARGE, at least and at most.
    pub ras: u32,
    pub ras_max: u32,
    /// From ACTIVE to ACTIVE, in the same bank and in another.
    pub rc: u32,
    pub rrd: u32,
    /// From WRITE to PRECHARGE.
    pub wr: u32,
    /// From AUTO REFRESH to the next command.
    pub rfc: u32,
    /// The time in which every row must be refreshed.
    pub ref_ms: u32,
    /// From a stable clock to the first command.
    pub power_up: u32,
}

impl Default for Sdram {
    /// The ULX3S's.
    fn default() -> Self {
        let chip = SdramChip {
            row_bits: 13,
            column_bits: 9,
            ck: 10,
            ac: 8,
            rcd: 20,
            rp: 20,
            ras: 44,
            ras_max: 120_000,
            rc: 66,
            rrd: 15,
            wr: 15,
            rfc: 66,
            ref_ms: 64,
            power_up: 200_000,
        };
        Sdram { khz: 41_964, chip }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SdramError {
    #[error("the SDRAM's `{key}` must be from {least} to {most}, not {given}")]
    Range { key: &'static str, least: u32, most: u32, given: u32 },
    #[error("the SDRAM's `ck` and `ac` allow a clock of at most {most:.1} MHz, not {mhz:.1}")]
    TooFast { mhz: f64, most: f64 },
    #[error("at {mhz:.1} MHz a burst takes longer than the SDRAM's `{key}` allows")]
    TooSlow { mhz: f64, key: &'static str },
    #[error(
        "the core does not fit the SDRAM: --heap {heap} and --stack {stack} need {needed} words of \
         16 bits, and it has {present}"
    )]
    TooSmall { heap: u32, stack: u32, needed: u32, present: u32 },
}

/// The cycles from each of the controller's commands to its next.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct SdramCycles {
    pub power_up: u64,
    pub activate: u64,
    /// After a row's last READ, or last WRITE.
    pub read: u64,
    pub write: u64,
    pub precharge: u64,
    pub refresh: u64,
    /// From one refresh falling due to the next.
    pub interval: u64,
    /// From a restart until a burst that was cut off, and the refreshes after it, must be over.
    pub settle: u64,
}

impl Sdram {
    pub const BANK_BITS: u32 = 2;
    const LONGEST_BURST: u64 = 31;
    /// Allowed for the clock's way out of the FPGA and the data's way back in, in nanoseconds.
    const ROUND_TRIP: u64 = 7;

    pub fn mhz(&self) -> f64 {
        f64::from(self.khz) / 1e3
    }

    pub fn words(&self) -> u32 {
        1 << (self.chip.row_bits + Self::BANK_BITS + self.chip.column_bits)
    }

    pub fn cycles(&self) -> SdramCycles {
        let SdramChip { rcd, rp, ras, rc, rrd, wr, rfc, power_up, ref_ms, row_bits, .. } =
            self.chip;
        let khz = u64::from(self.khz);
        let cycles = |ns: u32| (u64::from(ns) * khz).div_ceil(1_000_000).max(1);
        let (activate, precharge, refresh) = (cycles(rcd), cycles(rp), cycles(rfc));
        // One row is open at a time, so keeping it open long enough also keeps tRC and tRRD.
        let open = cycles(ras).max(cycles(rc.max(rrd)).saturating_sub(precharge));
        let read = open.saturating_sub(activate).max(1);
        // Some makers give tWR as two clocks, however slow.
        let write = cycles(wr).max(read).max(2);
        SdramCycles {
            power_up: cycles(power_up),
            activate,
            read,
            write,
            precharge,
            refresh,
            // The cycle less leaves room for a refresh to wait for a burst.
            interval: ((u64::from(ref_ms) * khz) >> row_bits).saturating_sub(1),
            settle: 2 * (activate + write + precharge + refresh + 1),
        }
    }

    /// Refuses a chip that the controller cannot work at this clock.
    pub fn check(&self) -> Result<(), SdramError> {
        let SdramChip { row_bits, column_bits, ck, ac, ras_max, ref_ms, .. } = self.chip;
        // Address pin 10 is not a bit of the column, and the controller needs it.
        let limits = [
            ("row_bits", row_bits, 11, 13),
            ("column_bits", column_bits, 8, 10),
            ("ref_ms", ref_ms, 1, 128),
        ];
        for (key, given, least, most) in limits {
            if !(least..=most).contains(&given) {
                return Err(SdramError::Range { key, least, most, given });
            }
        }
        let (khz, cycles) = (u64::from(self.khz), self.cycles());
        // The chip's clock lags by a quarter of a cycle, which leaves three for a word to come back.
        let fastest =
            (750_000 / (u64::from(ac) + Self::ROUND_TRIP)).min(1_000_000 / u64::from(ck.max(1)));
        let open = cycles.activate + Self::LONGEST_BURST + cycles.write;
        let mhz = self.mhz();
        if khz > fastest {
            Err(SdramError::TooFast { mhz, most: fastest as f64 / 1e3 })
        } else if cycles.interval <= cycles.settle + Self::LONGEST_BURST {
            Err(SdramError::TooSlow { mhz, key: "ref_ms" })
        } else if open * 1_000_000 > u64::from(ras_max) * khz {
            Err(SdramError::TooSlow { mhz, key: "ras_max" })
        } else {
            Ok(())
        }
    }
}

impl Config {
    /// Refuses a core whose SDRAM cannot work, or cannot hold its heap and stack.
    pub fn check_sdram(&self) -> Result<(), SdramError> {
        let Some(external) = self.external else { return Ok(()) };
        external.sdram.check()?;
        let (needed, present) = (self.memory_words(), external.sdram.words());
        let Config { heap, stack, .. } = *self;
        if needed > present {
            Err(SdramError::TooSmall { heap, stack, needed, present })
        } else {
            Ok(())
        }
    }
}
