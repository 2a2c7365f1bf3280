//! Gives each stay of a node a cell of a grid, which it keeps to its end.
//!
//! Dagre lays out the newcomers a batch at a time, together with the nodes that they are joined to.
//! Those may have cells already, so each newcomer takes the free cell that best keeps the bearings
//! to its neighbours that dagre found. A structure that outgrows the grid goes on from the top.

use std::collections::BTreeMap;
use std::ops::Range;

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};

use super::picture::{CAPACITY, Stay};

const COLUMNS: i32 = 6;
const ROWS: i32 = 7;
const _: () = assert!(CAPACITY < (COLUMNS * ROWS) as usize);
/// How many newcomers are laid out together.
const BATCH: usize = 24;
/// The furthest that a node wants to be from a neighbour, across and down.
const REACH: [f64; 2] = [1.0, 2.0];
/// What an arrow behind another node costs, and one that has to wrap around, beside a miss by a cell.
const HIDDEN_ARROW: f64 = 1.5;
const WRAPPED_ARROW: f64 = 0.6;

/// A column and a row.
pub type Cell = [i32; 2];
type Point = [f64; 2];

pub fn layout(stays: &[Stay]) -> Vec<Cell> {
    let mut grid = Grid {
        stays,
        neighbours: vec![Vec::new(); stays.len()],
        cells: Vec::new(),
        present: Vec::new(),
    };
    for (from, stay) in stays.iter().enumerate() {
        for &to in stay.targets.iter().filter(|&&to| to != from) {
            grid.neighbours[from.max(to)].push(from.min(to));
        }
    }
    for first in (0..stays.len()).step_by(BATCH) {
        let batch = first..stays.len().min(first + BATCH);
        let points = grid.sketch(batch.clone());
        batch.for_each(|stay| grid.place(stay, &points));
    }
    let least = |axis: usize| grid.cells.iter().map(|cell| cell[axis]).min().unwrap_or(0);
    let (left, top) = (least(0), least(1));
    grid.cells.iter().map(|[column, row]| [column - left, row - top]).collect()
}

struct Grid<'a> {
    stays: &'a [Stay],
    /// For each stay, the earlier ones that it shares an arrow with.
    neighbours: Vec<Vec<usize>>,
    /// Of the stays that have been placed.
    cells: Vec<Cell>,
    /// Those of them that are in view when the latest begins.
    present: Vec<usize>,
}

impl Grid<'_> {
    /// Dagre's layout of a batch and its neighbours, in units of a cell.
    fn sketch(&self, batch: Range<usize>) -> BTreeMap<usize, Point> {
        let members = batch.clone().flat_map(|stay| self.neighbours[stay].iter().copied());
        let mut points: BTreeMap<_, _> = members.chain(batch).map(|it| (it, [0.0; 2])).collect();
        let options = GraphOptions { directed: true, multigraph: true, compound: true };
        let mut graph = Graph::with_options(options);
        for stay in points.keys() {
            let label = NodeLabel { width: 50.0, height: 50.0, ..NodeLabel::default() };
            graph.set_node(stay.to_string(), Some(label));
        }
        for &from in points.keys() {
            for to in self.stays[from]
                .targets
                .iter()
                .filter(|&&it| it != from && points.contains_key(&it))
            {
                graph.set_edge(from.to_string(), to.to_string(), Some(EdgeLabel::default()), None);
            }
        }
        let spacing =
            LayoutOptions { nodesep: 50.0, ranksep: 50.0, edgesep: 0.0, ..Default::default() };
        dagre::layout(&mut graph, Some(spacing));
        for (stay, point) in &mut points {
            let label = graph.node(&stay.to_string()).expect("it was added");
            *point = [label.x, label.y].map(|it| it.unwrap_or_default() / 100.0);
        }
        points
    }

    fn place(&mut self, stay: usize, points: &BTreeMap<usize, Point>) {
        let start = self.stays[stay].steps.start;
        self.present.retain(|&other| self.stays[other].steps.end > start);
        let all = (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| [column, row]));
        let free = all.filter(|cell| self.present.iter().all(|&it| self.cells[it] != *cell));
        let costs = free.map(|cell| (self.cost(stay, cell, points), cell));
        let (_, best) =
            costs.min_by(|a, b| a.0.total_cmp(&b.0)).expect("the grid has room to spare");
        self.cells.push(best);
        self.present.push(stay);
    }

    fn cost(&self, stay: usize, cell: Cell, points: &BTreeMap<usize, Point>) -> f64 {
        let bearing = |other: usize| [0, 1].map(|axis| points[&stay][axis] - points[&other][axis]);
        let miss = |other: usize, [across, down]: Point| {
            let [column, row] = [0, 1].map(|axis| f64::from(cell[axis] - self.cells[other][axis]));
            let wrapped = (row - down).abs() - f64::from(ROWS);
            (column - across).abs()
                + (1.5 * (row - down).abs()).min(1.5 * wrapped.abs() + WRAPPED_ARROW)
        };
        let joined = &self.neighbours[stay];
        let strain: f64 = if joined.is_empty() {
            let placed = self.present.iter().copied().filter(|it| points.contains_key(it));
            let distance = |&other: &usize| bearing(other).iter().map(|it| it.abs()).sum::<f64>();
            match placed.min_by(|a, b| distance(a).total_cmp(&distance(b))) {
                Some(nearest) => miss(nearest, bearing(nearest).map(|it| it.clamp(-3.0, 3.0))),
                None => {
                    f64::from((cell[0] - COLUMNS / 3).abs())
                        + (f64::from(cell[1]) + 0.5 - points[&stay][1]).abs()
                }
            }
        } else {
            let near =
                |other| [0, 1].map(|axis| bearing(other)[axis].clamp(-REACH[axis], REACH[axis]));
            joined.iter().map(|&other| miss(other, near(other))).sum()
        };
        strain + HIDDEN_ARROW * self.hidden(stay, cell) as f64
    }

    /// How many arrows would pass behind a node, with `stay` in `cell`.
    fn hidden(&self, stay: usize, cell: Cell) -> usize {
        let cells = || self.present.iter().map(|&it| self.cells[it]);
        let own = self.neighbours[stay]
            .iter()
            .filter(|&&other| cells().any(|it| is_between(cell, it, self.cells[other])));
        let arrows = self
            .present
            .iter()
            .flat_map(|&from| self.neighbours[from].iter().map(move |&to| (from, to)));
        let covered = arrows.filter(|&(from, to)| {
            is_between(self.cells[from], cell, self.cells[to]) && self.present.contains(&to)
        });
        own.count() + covered.count()
    }
}

/// Whether the straight line between two cells crosses the middle of a third.
fn is_between(from: Cell, cell: Cell, to: Cell) -> bool {
    let ([x, y], [dx, dy]) =
        ([cell[0] - from[0], cell[1] - from[1]], [to[0] - from[0], to[1] - from[1]]);
    let (along, aside, length) = (x * dx + y * dy, x * dy - y * dx, dx * dx + dy * dy);
    0 < along && along < length && 4 * aside * aside < length
}
