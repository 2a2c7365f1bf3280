//! Improves nextpnr's placement of a design on an ECP5-85F, before nextpnr routes it.
//!
//! nextpnr packs the core's multiplexers more tightly than their wires can be routed, and gives
//! little weight to the longest paths. This anneals its placement with a cost for crowded tiles,
//! and with weights from a timing analysis that is repeated as the cells move. Only the places of
//! cells change, and nextpnr still checks them and gives the timing that counts.

mod anneal;
mod fabric;
mod netlist;
mod timing;

use serde_json::{Map, Value};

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
    let cells =
        cells(&mut design).ok_or_else(|| PlaceError::Unexpected("it has no cells".into()))?;
    let netlist = Netlist::read(cells)?;
    let spots = anneal::anneal(&netlist, seed)?;
    netlist.write(&spots, cells);
    Ok(design.to_string())
}

/// The cells of the design's only module.
fn cells(design: &mut Value) -> Option<&mut Map<String, Value>> {
    let top = design.get_mut("modules")?.as_object_mut()?.values_mut().next()?;
    top.get_mut("cells")?.as_object_mut()
}
