//! Estimates the clock period of a placement, and how much each wire bears on it.
//!
//! The period is taken as a soft maximum over all paths. Its slope with respect to a wire's delay
//! is the share of the long paths that run through that wire, which makes a steadier weight than
//! the slack of the single worst path.

use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

use super::PlaceError;
use super::netlist::{Cell, Kind, Netlist, Spot, is_dedicated};

/// Nanoseconds for each unit of [`distance`], at speed grade 6.
const PER_STEP: f32 = 0.055;

/// The length of a wire in tiles, with each turn into a direction counted as three more.
#[inline]
pub(super) fn distance(a: Spot, b: Spot) -> f32 {
    let (dx, dy) = ((a.x - b.x).abs(), (a.y - b.y).abs());
    (dx + dy + 3 * (dx.min(1) + dy.min(1))) as f32
}

/// A connection through the general routing, from one cell to one pin of another.
pub(super) struct Wire {
    pub from: usize,
    pub to: usize,
    pub fanout: usize,
}

/// From a net, along a wire and through a cell, to another net or the end of the cycle.
struct Edge {
    from: usize,
    to: usize,
    wire: Option<usize>,
    delay: f32,
}

pub(super) struct Timing {
    pub wires: Vec<Wire>,
    /// Each comes after those that lead to it.
    edges: Vec<Edge>,
    nodes: usize,
}

const START: u64 = u64::MAX - 1;
const END: u64 = u64::MAX;

/// Nanoseconds from an input to an output, if no register lies between them.
fn through(cell: &Cell, input: &str, output: &str) -> Option<f32> {
    let second_mux = || cell.inputs.iter().any(|(port, _)| port == "FXA");
    match (cell.kind, input, output) {
        (Kind::Multiplier, ..) => Some(3.9),
        (Kind::Lut, "A" | "B" | "C" | "D", "F") => Some(0.24),
        (Kind::Lut, "A" | "B" | "C" | "D", "FCO") => Some(0.45),
        (Kind::Lut, "A" | "B" | "C" | "D", "OFX") if !second_mux() => Some(0.4),
        (Kind::Lut, "FCI", "F") => Some(0.44),
        // This is a slice's delay. Once nextpnr has read a placement back, it no longer knows which
        // half of a slice a LUT is, and counts the whole for each.
        (Kind::Lut, "FCI", "FCO") => Some(0.071),
        (Kind::Lut, "F1", "OFX") => Some(0.17),
        (Kind::Lut, "M" | "FXA" | "FXB", "OFX") => Some(0.25),
        _ => None,
    }
}

/// Nanoseconds from the clock to a register's output, and from its input to the clock.
fn clocked(kind: Kind) -> Option<(f32, f32)> {
    match kind {
        Kind::FlipFlop => Some((0.52, 0.1)),
        Kind::BlockRam => Some((5.8 + 0.3, 0.6)),
        Kind::RamWriter => Some((0.0, 0.5)),
        _ => None,
    }
}

impl Timing {
    pub fn new(netlist: &Netlist) -> Result<Timing, PlaceError> {
        let mut fanouts = FxHashMap::<u64, usize>::default();
        for (_, net) in netlist.cells.iter().flat_map(|cell| &cell.inputs) {
            *fanouts.entry(*net).or_default() += 1;
        }
        let (mut wires, mut edges) = (Vec::new(), Vec::new());
        for (index, cell) in netlist.cells.iter().enumerate() {
            if let Some((delay, _)) = clocked(cell.kind) {
                edges.extend(cell.outputs.iter().map(|&(_, net)| (START, net, None, delay)));
            }
            for (input, net) in &cell.inputs {
                let Some(&from) = netlist.drivers.get(net) else { continue };
                let (mut wire, mut entry) = (None, 0.0);
                if !is_dedicated(cell, input) {
                    (wire, entry) = (Some(wires.len()), 0.4 + 0.05 * (fanouts[net] as f32).log2());
                    wires.push(Wire { from, to: index, fanout: fanouts[net] });
                }
                edges.extend(clocked(cell.kind).map(|(_, setup)| (*net, END, wire, entry + setup)));
                edges.extend(cell.outputs.iter().filter_map(|(output, to)| {
                    Some((*net, *to, wire, entry + through(cell, input, output)?))
                }));
            }
        }
        let graph: DiGraphMap<u64, ()> = edges.iter().map(|&(from, to, ..)| (from, to)).collect();
        let order = toposort(&graph, None)
            .map_err(|_| PlaceError::Unexpected("it has a combinational loop".into()))?;
        let inner = order.into_iter().filter(|&net| net < START);
        let rank: FxHashMap<_, _> =
            [START].into_iter().chain(inner).chain([END]).zip(0..).collect();
        let edges = edges.into_iter();
        let mut edges: Vec<_> = edges
            .map(|(from, to, wire, delay)| Edge { from: rank[&from], to: rank[&to], wire, delay })
            .collect();
        edges.sort_by_key(|edge| edge.from);
        Ok(Timing { wires, edges, nodes: rank.len() })
    }

    /// The share of the long paths on each wire. A path that is `softness` nanoseconds shorter
    /// than another counts e times less.
    pub fn shares(&self, spots: &[Spot], softness: f32) -> Vec<f32> {
        let weigh = |edge: &Edge| f64::exp((self.delay(edge, spots) / softness).into());
        let weights: Vec<_> = self.edges.iter().map(weigh).collect();
        let (mut before, mut after) = (vec![0.0; self.nodes], vec![0.0; self.nodes]);
        (before[0], after[self.nodes - 1]) = (1.0, 1.0);
        for (edge, weight) in self.edges.iter().zip(&weights) {
            before[edge.to] += before[edge.from] * weight;
        }
        let total = before[self.nodes - 1].max(f64::MIN_POSITIVE);
        let mut shares = vec![0.0; self.wires.len()];
        for (edge, weight) in self.edges.iter().zip(&weights).rev() {
            after[edge.from] += after[edge.to] * weight;
            if let Some(wire) = edge.wire {
                shares[wire] += (before[edge.from] * weight * after[edge.to] / total) as f32;
            }
        }
        shares
    }

    fn delay(&self, edge: &Edge, spots: &[Spot]) -> f32 {
        let length = |wire: &Wire| distance(spots[wire.from], spots[wire.to]);
        edge.delay + edge.wire.map_or(0.0, |wire| PER_STEP * length(&self.wires[wire]))
    }

    /// The longest path, in nanoseconds.
    pub fn period(&self, spots: &[Spot]) -> f32 {
        let mut arrival = vec![f32::MIN; self.nodes];
        arrival[0] = 0.0;
        for edge in &self.edges {
            arrival[edge.to] = arrival[edge.to].max(arrival[edge.from] + self.delay(edge, spots));
        }
        arrival[self.nodes - 1]
    }
}
