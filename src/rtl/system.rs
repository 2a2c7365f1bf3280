//! What surrounds the core on a board: clock, UART, loader, devices and top level.

use serde_json::{Value, json};
use strum::VariantArray;

use super::render::{fill, merge};
use super::{DesignError, Files, RenderError, core, peripherals, render, sdram};
use crate::board::protocol::{self, Command, Identity, Notice};
use crate::board::{Board, Flow, LutRam};
use crate::devices::Port;
use crate::machine::{Config, Encoding, index_bits};

const MODULES: [&str; 6] = ["loader", "reporter", "devices", "system", "clock", "top"];

/// Tells apart cores whose Verilog differs, even where their parameters do not.
pub(crate) fn fingerprint(config: &Config) -> Result<u32, RenderError> {
    let mut digest = protocol::CRC.digest();
    core::files(config)?.iter().for_each(|(_, text)| digest.update(text.as_bytes()));
    Ok(digest.finalize())
}

/// The Verilog around the core. `context` is what [`context`] gives.
pub(super) fn files(config: &Config, board: &Board, context: &Value) -> Result<Files, DesignError> {
    let mut files = Vec::new();
    for (name, text) in peripherals::modules(board.clock()?.bit_cycles) {
        let text = render("board/peripheral.v.tera", &json!({ "text": text }))?;
        files.push((format!("{name}.v"), text));
    }
    if let Some(external) = &config.external {
        files.extend(sdram::controller(&external.sdram)?);
    }
    for module in MODULES {
        files.push(fill("board", &format!("redgen_{module}.v"), context)?);
    }
    Ok(files)
}

/// `redgen_virtual`: the board's top level, with a model of the SDRAM on its pins.
pub(crate) fn top_with_chip(
    config: &Config,
    board: &Board,
) -> Result<(String, String), DesignError> {
    Ok(("redgen_virtual.v".into(), render("redgen_virtual.v.tera", &context(config, board)?)?))
}

/// All that the templates of a board, and of its flow, may use.
pub(super) fn context(config: &Config, board: &Board) -> Result<Value, DesignError> {
    let clock = board.clock()?;
    let identity = Identity { core: *config, rtl: fingerprint(config)?, khz: clock.khz() };
    let identity = json!(identity).to_string();
    let letter = |name: &str, byte: u8| json!({ "name": name, "letter": byte as char });
    let commands = Command::VARIANTS.iter().map(|&it| letter(it.into(), it as u8));
    let notices = Notice::VARIANTS.iter().map(|&it| letter(it.into(), it as u8));
    let ports =
        Port::VARIANTS.iter().map(|&it| json!({ "name": <&str>::from(it), "value": it as i64 }));
    // Yosys knows GW2A-18C and GW2AR-18C alike as gw2a.
    let gowin_family = board.device.series.as_deref().and_then(|series| series.get(..4));
    let mut context = json!({
        "templates": config.templates,
        "template_bytes": Encoding::new(*config).template.width.div_ceil(8),
        "escape": protocol::ESCAPE,
        "credit": protocol::CREDIT,
        "commands": commands.collect::<Value>(),
        "notices": notices.collect::<Value>(),
        "ports": ports.collect::<Value>(),
        "identity": identity,
        "length_bits": index_bits(identity.len() as u32 + 1).max(8),
        "row_bits": config.external.map(|external| external.sdram.chip.row_bits),
        "count": {
            "resets": board.reset.pins.len(),
            "leds": board.leds.pins.len(),
            "buttons": board.buttons.pins.len(),
            "tied": board.tied.pins.len(),
        },
        "clock": clock,
        "khz": clock.khz(),
        "input_mhz": board.oscillator.mhz,
        "input_ns": format!("{:.3}", 1e3 / board.oscillator.mhz),
        "device": board.device,
        "gowin_family": gowin_family.map(str::to_lowercase),
        "lut_ram": LutRam::GOWIN,
        "pins": board.pins(),
        "reset": board.reset,
        "leds": board.leds,
        "buttons": board.buttons,
        "tied": board.tied,
        "cells": Flow::CELLS,
    });
    merge(&mut context, core::ports(config));
    Ok(context)
}
