//! Finds where more wires want to pass than the router can quickly find room for.
//!
//! A tile's toll rises for as long as it is too busy, until enough cells have moved away.

use super::fabric::{COLUMNS, ROWS, TILES, tile};
use super::netlist::Spot;
use super::timing::Wire;

/// The wires that may cross a tile from side to side, and from top to bottom.
const CAPACITY: [f32; 2] = [50.0, 40.0];
/// A design with more wires than this gets more capacity in proportion. It would have to spread
/// so far that its clock would suffer.
const USUAL_WIRES: f32 = 70_000.0;
/// What one round adds to the toll of a tile that has twice its capacity.
const RATE: f32 = 0.05;

pub(super) struct Traffic {
    tolls: Vec<f32>,
}

impl Traffic {
    pub fn new() -> Traffic {
        Traffic { tolls: vec![0.0; TILES] }
    }

    /// What each pin of a cell costs here.
    pub fn toll(&self, spot: Spot) -> f32 {
        self.tolls[tile(spot)]
    }

    pub fn update(&mut self, wires: &[Wire], spots: &[Spot]) {
        let size = (wires.len() as f32 / USUAL_WIRES).max(1.0);
        let [across, down] = [0, 1].map(|axis| demand(wires, spots, axis));
        for (toll, (across, down)) in self.tolls.iter_mut().zip(across.into_iter().zip(down)) {
            let load = (across / CAPACITY[0]).max(down / CAPACITY[1]) / size;
            *toll = (*toll + RATE * (load - 1.0)).max(0.0);
        }
    }
}

/// The wires that cross each tile along one axis, if each is spread evenly over the rectangle
/// around its ends.
fn demand(wires: &[Wire], spots: &[Spot], axis: usize) -> Vec<f32> {
    let around = |a: i16, b: i16, size: i16| ((a.min(b) - 1).max(0), (a.max(b) + 2).min(size - 1));
    let mut map = vec![0.0; TILES];
    for wire in wires {
        let (a, b) = (spots[wire.from], spots[wire.to]);
        let ((left, right), (top, bottom)) = (around(a.x, b.x, COLUMNS), around(a.y, b.y, ROWS));
        let length = [a.x - b.x, a.y - b.y][axis].abs();
        let density = wire.bulk() * length as f32 / ((right - left) * (bottom - top)) as f32;
        // Only the corners are noted. The running sums below fill in the rectangle.
        for (x, y, sign) in
            [(left, top, 1), (right, top, -1), (left, bottom, -1), (right, bottom, 1)]
        {
            map[tile(Spot { x, y, slot: 0 })] += sign as f32 * density;
        }
    }
    for step in [1, COLUMNS as usize] {
        (step..TILES).for_each(|n| map[n] += map[n - step]);
    }
    map
}
