//! The cells and wires in the JSON that nextpnr writes.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;
use serde_json::{Map, Value, json};

use super::PlaceError;

/// A tile, and a slot in it: 0 to 7 are LUTs, and 8 to 15 the flip-flops beside them. A block
/// RAM's slot is its number among four.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Spot {
    pub x: i16,
    pub y: i16,
    pub slot: i16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Lut,
    FlipFlop,
    /// The write port of a LUT RAM, which has no slot of its own.
    RamWriter,
    BlockRam,
    Multiplier,
    Other,
}

/// What decides which cells can share a slice or a tile. Equal numbers stand for equal signals.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Needs {
    /// The slot's `M` input: for a wide multiplexer, or for a flip-flop that its LUT does not feed.
    pub extra_input: bool,
    pub carry: Option<bool>,
    pub enable: Option<usize>,
    pub clock_and_reset: Option<usize>,
    pub polarity: Option<usize>,
    /// How many wires the router must bring.
    pub pins: u8,
}

#[derive(Debug)]
pub(super) struct Cell {
    pub kind: Kind,
    pub spot: Spot,
    pub needs: Needs,
    /// Each port's name and net.
    pub inputs: Vec<(String, u64)>,
    pub outputs: Vec<(String, u64)>,
    bel: String,
}

/// Cells that are joined by wiring of their own, and so move as one.
#[derive(Debug)]
pub(super) struct Group {
    pub cells: Vec<usize>,
    /// Within a tile it moves by multiples of this many slots.
    pub stride: i16,
}

#[derive(Debug)]
pub(super) struct Netlist {
    pub cells: Vec<Cell>,
    /// Of the cells in logic tiles.
    pub groups: Vec<Group>,
    /// The cell that drives each net, other than clocks and constants.
    pub drivers: BTreeMap<u64, usize>,
}

/// Whether a port is reached without the general routing.
pub(super) fn is_dedicated(cell: &Cell, port: &str) -> bool {
    match cell.kind {
        Kind::Lut => matches!(port, "FCI" | "F1" | "FXA" | "FXB" | "WD") || port.starts_with("WAD"),
        Kind::FlipFlop => port == "DI",
        _ => false,
    }
}

impl Netlist {
    pub fn read(json: &Map<String, Value>) -> Result<Netlist, PlaceError> {
        let mut signals = BTreeMap::new();
        let cells = json.iter().map(|(name, cell)| {
            let unplaced = || PlaceError::Unexpected(format!("{name} has no place"));
            read_cell(cell, &mut signals).ok_or_else(unplaced)
        });
        let cells = cells.collect::<Result<Vec<_>, _>>()?;
        let outputs = cells
            .iter()
            .enumerate()
            .flat_map(|(index, cell)| cell.outputs.iter().map(move |&(_, net)| (net, index)));
        let mut drivers: BTreeMap<_, _> = outputs.collect();
        let groups = group(&cells, json, &drivers);
        let global =
            json.iter().map(|(name, cell)| name.starts_with("$PACKER_") || cell["type"] == "DCCA");
        let global: Vec<_> = global.collect();
        drivers.retain(|_, &mut driver| !global[driver]);
        Ok(Netlist { cells, groups, drivers })
    }

    /// Writes the places as constraints. Were they left as a finished placement, nextpnr would
    /// not check them, and would bind carry cells and LUT RAMs as plain LUTs, whose inputs its
    /// router is free to swap.
    pub fn write(&self, spots: &[Spot], json: &mut Map<String, Value>) {
        for ((cell, &spot), json) in self.cells.iter().zip(spots).zip(json.values_mut()) {
            let Spot { x, y, slot } = spot;
            let slice = format!("X{x}/Y{y}/SLICE{}", ['A', 'B', 'C', 'D'][slot as usize % 8 / 2]);
            let bel = match cell.kind {
                Kind::Lut => format!("{slice}.K{}", slot % 2),
                Kind::FlipFlop => format!("{slice}.FF{}", slot % 2),
                Kind::RamWriter => format!("{slice}.RAMW"),
                Kind::BlockRam => format!("X{x}/Y{y}/EBR{slot}"),
                Kind::Multiplier | Kind::Other => cell.bel.clone(),
            };
            if let Some(attributes) = json["attributes"].as_object_mut() {
                attributes.retain(|name, _| name != "NEXTPNR_BEL" && name != "BEL_STRENGTH");
                attributes.insert("BEL".into(), bel.into());
            }
            // nextpnr writes an open port as no bits, reads that as no port, and then fails to tie
            // it to its constant.
            let ports = json["connections"].as_object_mut().into_iter().flat_map(Map::values_mut);
            ports.filter(|nets| **nets == json!([])).for_each(|nets| *nets = json!(["x"]));
        }
    }
}

/// `signals` numbers the sets of control signals that have been seen so far.
fn read_cell(json: &Value, signals: &mut BTreeMap<String, usize>) -> Option<Cell> {
    let kind = match json["type"].as_str()? {
        "TRELLIS_COMB" => Kind::Lut,
        "TRELLIS_FF" => Kind::FlipFlop,
        "TRELLIS_RAMW" => Kind::RamWriter,
        "DP16KD" => Kind::BlockRam,
        "MULT18X18D" => Kind::Multiplier,
        _ => Kind::Other,
    };
    let bel = json["attributes"]["NEXTPNR_BEL"].as_str()?;
    let (x, rest) = bel.strip_prefix('X')?.split_once("/Y")?;
    let (y, site) = rest.split_once('/')?;
    let slice = site.strip_prefix("SLICE").and_then(|rest| "ABCD".find(rest.get(..1)?));
    let slot = slice.map_or(0, |slice| 2 * slice as i16 + site.ends_with('1') as i16);
    let slot = match kind {
        Kind::FlipFlop => slot + 8,
        Kind::BlockRam => site.strip_prefix("EBR")?.parse().ok()?,
        _ => slot,
    };

    let connections = json["connections"].as_object()?;
    let ports = |direction: &str| -> Vec<_> {
        let wanted =
            connections.iter().filter(|(port, _)| json["port_directions"][port] == direction);
        wanted.filter_map(|(port, nets)| Some((port.clone(), nets[0].as_u64()?))).collect()
    };
    let mut cell = Cell {
        kind,
        spot: Spot { x: x.parse::<u8>().ok()?.into(), y: y.parse::<u8>().ok()?.into(), slot },
        needs: Needs::default(),
        inputs: ports("input"),
        outputs: ports("output"),
        bel: bel.to_owned(),
    };

    let (net, setting) = (&json["connections"], &json["parameters"]);
    let mut number = |parts: &[&Value]| {
        let next = signals.len();
        Some(*signals.entry(format!("{parts:?}")).or_insert(next))
    };
    let inverted = |name: &str| Value::Bool(setting[name] == "INV");
    let routed = cell.inputs.iter().filter(|(port, _)| !is_dedicated(&cell, port) && port != "CLK");
    cell.needs.pins = routed.count() as u8;
    cell.needs.extra_input = cell.inputs.iter().any(|(port, _)| port == "M");
    if kind == Kind::FlipFlop {
        cell.needs.enable = number(&[&net["CE"], &setting["CEMUX"], &setting["GSR"]]);
        cell.needs.clock_and_reset = number(&[&net["CLK"], &net["LSR"], &setting["SRMODE"]]);
        cell.needs.polarity = number(&[&inverted("CLKMUX"), &inverted("LSRMUX")]);
    } else if kind == Kind::Lut {
        cell.needs.carry = Some(setting["MODE"] == "CCU2");
        if setting["MODE"] == "DPRAM" {
            cell.needs.polarity = number(&[&inverted("WCKMUX"), &inverted("WREMUX")]);
        }
    }
    Some(cell)
}

fn group(cells: &[Cell], json: &Map<String, Value>, drivers: &BTreeMap<u64, usize>) -> Vec<Group> {
    let mut sets = UnionFind::new(cells.len());
    let mut strides = vec![1; cells.len()];
    let mut lut_rams = BTreeMap::new();
    for (index, (cell, json)) in cells.iter().zip(json.values()).enumerate() {
        for (port, net) in cell.inputs.iter().filter(|(port, _)| is_dedicated(cell, port)) {
            drivers.get(net).map(|&driver| sets.union(index, driver));
            let stride = match port.as_str() {
                "DI" => 1,
                "F1" => 2,
                "FXA" | "FXB" if cell.spot.slot % 4 == 1 => 4,
                _ => 8,
            };
            strides[index] = stride.max(strides[index]);
        }
        let mode = &json["parameters"]["MODE"];
        if cell.kind == Kind::RamWriter || mode == "DPRAM" || mode == "RAMW_BLOCK" {
            sets.union(index, *lut_rams.entry((cell.spot.x, cell.spot.y)).or_insert(index));
            strides[index] = 8;
        }
    }
    let mut groups = BTreeMap::new();
    for (index, cell) in cells.iter().enumerate() {
        if matches!(cell.kind, Kind::Lut | Kind::FlipFlop | Kind::RamWriter) {
            let group =
                groups.entry(sets.find(index)).or_insert(Group { cells: vec![], stride: 1 });
            group.cells.push(index);
            group.stride = group.stride.max(strides[index]);
        }
    }
    groups.into_values().collect()
}
