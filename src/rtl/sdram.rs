//! The SDRAM controller, and the model of the chip that testbenches put behind it.

use serde_json::{Value, json};

use super::render::fill;
use super::{Files, RenderError, core};
use crate::machine::{Config, Sdram};

/// `redgen_sdram`, alone.
pub(super) fn controller(sdram: &Sdram) -> Result<Files, RenderError> {
    Ok(vec![fill("memory", "redgen_sdram.v", &context(sdram))?])
}

/// `redgen_sdram_chip`, alone.
pub fn chip(sdram: &Sdram) -> Result<Files, RenderError> {
    Ok(vec![fill("memory", "redgen_sdram_chip.v", &context(sdram))?])
}

/// `redgen_memory_model` with its controller and chip, or nothing if the heap is not external.
pub fn model(config: &Config) -> Result<Files, RenderError> {
    let Some(external) = &config.external else { return Ok(Files::new()) };
    let sdram = &external.sdram;
    let both = fill("memory", "redgen_memory_model.v", &context(sdram))?;
    Ok([controller(sdram)?, chip(sdram)?, vec![both]].concat())
}

fn context(sdram: &Sdram) -> Value {
    json!({
        "bus": core::bus(),
        "chip": sdram.chip,
        "cycles": sdram.cycles(),
        "mhz": sdram.mhz(),
        "period_ps": 1_000_000_000_u32.div_ceil(sdram.khz),
    })
}
