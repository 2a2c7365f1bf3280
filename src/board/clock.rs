//! The core's clock, and the PLL settings that make it.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::{Family, Oscillator};

/// A byte is ten bits long, and both ends together may drift by half of one.
const BAUD_TOLERANCE: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Clock {
    pub mhz: f64,
    /// `None` where the oscillator drives the core.
    pub pll: Option<Pll>,
    /// Cycles in one bit on the UART.
    pub bit_cycles: u16,
}

/// The oscillator is divided and multiplied to give the VCO, which is divided for the core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Pll {
    pub input_divider: u32,
    pub multiplier: u32,
    pub output_divider: u32,
}

/// The ranges of one kind of PLL. Its phase detector sees the input after the input divider.
struct Limits {
    max_input_divider: u32,
    multiplier: RangeInclusive<u32>,
    detector_mhz: RangeInclusive<f64>,
    vco_mhz: RangeInclusive<f64>,
}

/// The dividers reach 128, but so does the phase setting, which for the SDRAM's clock is a quarter
/// more than its divider.
const MAX_OUTPUT_DIVIDER: u32 = 100;

/// EHXPLLL, with CLKOP's divider as the multiplier.
const ECP5: Limits = Limits {
    max_input_divider: 128,
    multiplier: 1..=128,
    detector_mhz: 10.0..=400.0,
    vco_mhz: 400.0..=800.0,
};

/// PLLE2_BASE, in the slowest speed grade.
const XILINX7: Limits = Limits {
    max_input_divider: 56,
    multiplier: 2..=64,
    detector_mhz: 19.0..=450.0,
    vco_mhz: 800.0..=1600.0,
};

impl Clock {
    /// With `sdram` there is always a PLL, for the chip's own clock.
    pub(super) fn new(
        family: Family,
        oscillator: &Oscillator,
        baud: u32,
        sdram: bool,
    ) -> Result<Clock, String> {
        let input = oscillator.mhz;
        let wanted = oscillator.core_mhz.unwrap_or(input);
        if let Some(mhz) = [input, wanted].into_iter().find(|mhz| !(1.0..=400.0).contains(mhz)) {
            return Err(format!("a clock must be from 1 to 400 MHz, not {mhz}"));
        }
        let pll = match family {
            _ if sdram && family != Family::Ecp5 => {
                return Err(format!("[sdram] needs an ecp5 device, not {family}"));
            }
            _ if wanted == input && !sdram => None,
            Family::Ecp5 => Some(ECP5.best(input, wanted)?),
            Family::Xilinx7 => Some(XILINX7.best(input, wanted)?),
            Family::Gowin | Family::Intel => {
                return Err(format!(
                    "on {family} devices the core runs at the oscillator's {input} MHz, not {wanted}"
                ));
            }
        };
        let mhz = pll.map_or(input, |pll| pll.output_mhz(input));
        let exact = mhz * 1e6 / baud as f64;
        let bit_cycles = exact.round();
        if !(8.0..=u16::MAX as f64).contains(&bit_cycles)
            || (bit_cycles / exact - 1.0).abs() > BAUD_TOLERANCE
        {
            return Err(format!("a clock of {mhz:.2} MHz cannot make {baud} baud to within 2%"));
        }
        Ok(Clock { mhz, pll, bit_cycles: bit_cycles as u16 })
    }

    /// Cycles in a millisecond.
    pub fn khz(&self) -> u32 {
        (self.mhz * 1e3).round() as u32
    }
}

impl Pll {
    pub fn vco_mhz(&self, input_mhz: f64) -> f64 {
        input_mhz * self.multiplier as f64 / self.input_divider as f64
    }

    pub fn output_mhz(&self, input_mhz: f64) -> f64 {
        input_mhz * self.multiplier as f64 / (self.input_divider * self.output_divider) as f64
    }
}

impl Limits {
    /// The fastest clock that is no faster than `wanted`; of equals, the one whose VCO is nearest
    /// the middle of its range.
    fn best(&self, input: f64, wanted: f64) -> Result<Pll, String> {
        let middle = (self.vco_mhz.start() + self.vco_mhz.end()) / 2.0;
        let merit = |pll: &Pll| {
            let off_centre = (pll.vco_mhz(input) - middle).abs() as u32;
            (-(pll.output_mhz(input) * 1e6).round() as i64, off_centre)
        };
        (1..=self.max_input_divider)
            .filter(|&divider| self.detector_mhz.contains(&(input / divider as f64)))
            .flat_map(|input_divider| {
                self.multiplier.clone().map(move |multiplier| {
                    let vco = input * multiplier as f64 / input_divider as f64;
                    let output_divider = (vco / wanted - 1e-9).ceil() as u32;
                    Pll { input_divider, multiplier, output_divider }
                })
            })
            .filter(|pll| self.vco_mhz.contains(&pll.vco_mhz(input)))
            .filter(|pll| pll.output_divider <= MAX_OUTPUT_DIVIDER)
            .min_by_key(merit)
            .ok_or_else(|| format!("the PLL cannot make {wanted} MHz from {input} MHz"))
    }
}
