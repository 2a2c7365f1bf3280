//! Improves nextpnr's placement of a design on an ECP5, before nextpnr routes it.
//!
//! nextpnr packs the core's multiplexers more tightly than their wires can be routed, and gives
//! little weight to the longest paths. This anneals its placement with a cost for crowded tiles,
//! and with weights from a timing analysis that is repeated as the cells move. Only the places of
//! cells change, and nextpnr still checks them and gives the timing that counts.

mod anneal;
mod die;
mod fabric;
mod netlist;
mod timing;

use serde_json::Value;

use die::Die;
use netlist::Netlist;

#[derive(Debug, thiserror::Error)]
pub(super) enum PlaceError {
    #[error("nextpnr's placement is not JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("nextpnr's placement is not as expected: {0}")]
    Unexpected(String),
}

/// Takes and gives the JSON of nextpnr's `--write`. The same seed gives the same placement.
pub(super) fn improve(placed: &str, seed: u64) -> Result<String, PlaceError> {
    let mut design: Value = serde_json::from_str(placed)?;
    let unexpected = |what: &str| PlaceError::Unexpected(what.into());
    let top = only_module(&mut design).ok_or_else(|| unexpected("it has no module"))?;
    let die = top.pointer("/settings/arch.type").and_then(Value::as_str).and_then(Die::of);
    let die = die.ok_or_else(|| unexpected("it is not for an ECP5"))?;
    let cells = top["cells"].as_object_mut().ok_or_else(|| unexpected("it has no cells"))?;
    let netlist = Netlist::read(cells)?;
    let spots = anneal::anneal(&netlist, die, seed)?;
    netlist.write(&spots, cells);
    Ok(design.to_string())
}

fn only_module(design: &mut Value) -> Option<&mut Value> {
    design.get_mut("modules")?.as_object_mut()?.values_mut().find(|module| module.is_object())
}
