//! Gives each [`Stay`] of a node in the picture a cell of a grid, which it keeps to its end.
//!
//! Dagre lays out the newcomers a batch at a time, together with the nodes that they are joined to.
//! Those may have cells already, so each newcomer takes the free cell that best keeps the bearings
//! to its neighbours that dagre found. A structure that outgrows the grid goes on from the top.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};

use super::picture::{CAPACITY, Stay};

const COLUMNS: i32 = 5;
const ROWS: i32 = 7;
const _: () = assert!(CAPACITY < (COLUMNS * ROWS) as usize);
/// How many newcomers are laid out together.
const BATCH: usize = 24;
// What each blemish costs, where being a column off from a neighbour's bearing costs 1.
const ROW_OFF: f64 = 1.5;
const WRAPPED_ARROW: f64 = 1.8;
const COLUMN_OFF_CENTRE: f64 = 0.15;
const NODE_NEXT_DOOR: f64 = 0.05;
/// How much an arrow counts that does not shape the picture.
const SLACK: f64 = 0.15;

/// A column and a row.
pub type Cell = [i32; 2];
type Point = [f64; 2];

pub fn layout(stays: &[Stay]) -> Vec<Cell> {
    let mut grid = Grid { stays, joins: joins(stays), cells: Vec::new(), present: Vec::new() };
    for first in (0..stays.len()).step_by(BATCH) {
        let batch = first..stays.len().min(first + BATCH);
        let points = grid.sketch(batch.clone());
        batch.for_each(|stay| grid.place(stay, &points));
    }
    let least = |axis: usize| grid.cells.iter().map(|cell| cell[axis]).min().unwrap_or(0);
    let (left, top) = (least(0), least(1));
    grid.cells.iter().map(|[column, row]| [column - left, row - top]).collect()
}

/// An arrow between a stay and an earlier one.
#[derive(Clone, Copy)]
struct Join {
    earlier: usize,
    /// Its tail and its head.
    ends: [usize; 2],
    /// A thunk in a data structure points back into it, which would tangle the structure's shape.
    is_slack: bool,
}

impl Join {
    fn weight(&self) -> f64 {
        if self.is_slack { SLACK } else { 1.0 }
    }
}

/// For each stay, its arrows to and from earlier ones.
fn joins(stays: &[Stay]) -> Vec<Vec<Join>> {
    let arrows = || {
        let all = stays.iter().enumerate();
        all.flat_map(|(from, stay)| stay.arrows.iter().map(move |arrow| (from, arrow)))
    };
    let mut is_field = vec![false; stays.len()];
    arrows().for_each(|(_, arrow)| is_field[arrow.to] |= !arrow.is_captured);
    let mut joins = vec![Vec::new(); stays.len()];
    for (from, arrow) in arrows().filter(|(from, arrow)| arrow.to != *from) {
        let is_slack = arrow.is_captured && is_field[from];
        let join = Join { earlier: from.min(arrow.to), ends: [from, arrow.to], is_slack };
        joins[from.max(arrow.to)].push(join);
    }
    joins
}

struct Grid<'a> {
    stays: &'a [Stay],
    joins: Vec<Vec<Join>>,
    /// Of the stays that have been placed.
    cells: Vec<Cell>,
    /// Those of them that are in view when the latest begins.
    present: Vec<usize>,
}

impl Grid<'_> {
    /// Dagre's layout of a batch and its neighbours, in units of a cell.
    fn sketch(&self, batch: Range<usize>) -> BTreeMap<usize, Point> {
        let joins = self.joins[batch.clone()].concat();
        let members: BTreeSet<_> = joins.iter().map(|join| join.earlier).chain(batch).collect();
        let options = GraphOptions { directed: true, multigraph: true, compound: true };
        let mut graph = Graph::with_options(options);
        for stay in &members {
            let label = NodeLabel { width: 50.0, height: 50.0, ..NodeLabel::default() };
            graph.set_node(stay.to_string(), Some(label));
        }
        for join in joins.iter().filter(|join| !join.is_slack) {
            let [from, to] = join.ends.map(|stay| stay.to_string());
            graph.set_edge(from, to, Some(EdgeLabel::default()), None);
        }
        let spacing =
            LayoutOptions { nodesep: 50.0, ranksep: 50.0, edgesep: 0.0, ..Default::default() };
        dagre::layout(&mut graph, Some(spacing));
        let point = |stay: usize| {
            let label = graph.node(&stay.to_string()).expect("it was added");
            (stay, [label.x, label.y].map(|it| (it.unwrap_or_default() - 25.0) / 100.0))
        };
        members.into_iter().map(point).collect()
    }

    fn place(&mut self, stay: usize, points: &BTreeMap<usize, Point>) {
        let start = self.stays[stay].steps.start;
        self.present.retain(|&other| self.stays[other].steps.end > start);
        let cost = |cell| self.strain(stay, cell, points) + self.crowding(cell);
        let all = (0..ROWS).flat_map(|row| (0..COLUMNS).map(move |column| [column, row]));
        let free = all.filter(|cell| self.present.iter().all(|&it| self.cells[it] != *cell));
        let best = free.map(|cell| (cost(cell), cell)).min_by(|a, b| a.0.total_cmp(&b.0));
        self.cells.push(best.expect("the grid has room to spare").1);
        self.present.push(stay);
    }

    /// How far `cell` is from where dagre would have `stay`.
    fn strain(&self, stay: usize, cell: Cell, points: &BTreeMap<usize, Point>) -> f64 {
        let [column, row] = cell.map(f64::from);
        let off_centre = (column - f64::from(COLUMNS / 2)).abs();
        let joins = &self.joins[stay];
        let on_its_own = if joins.iter().all(|join| join.is_slack) {
            // A node that never has an arrow keeps to the side, out of the way of those that do.
            let mut later = self.joins[stay..].iter().take(BATCH).flatten();
            let is_alone = later.all(|join| !join.ends.contains(&stay));
            let off_rank = (row - points[&stay][1] % f64::from(ROWS)).abs();
            off_rank + if is_alone { column } else { off_centre }
        } else {
            COLUMN_OFF_CENTRE * off_centre
        };
        let miss = |join: &Join| {
            let [across, down] = [0, 1].map(|axis| {
                let bearing = points[&stay][axis] - points[&join.earlier][axis];
                let offset = f64::from(cell[axis] - self.cells[join.earlier][axis]);
                (offset - bearing.clamp(-1.0, 1.0)).abs()
            });
            let wrapped = ROW_OFF * (down - f64::from(ROWS)).abs() + WRAPPED_ARROW;
            join.weight() * (across + wrapped.min(ROW_OFF * down))
        };
        on_its_own + joins.iter().map(miss).sum::<f64>()
    }

    fn crowding(&self, cell: Cell) -> f64 {
        let taken = self.present.iter().map(|&it| self.cells[it]);
        let next_door = taken.filter(|it| [0, 1].iter().all(|&n| it[n].abs_diff(cell[n]) <= 1));
        NODE_NEXT_DOOR * next_door.count() as f64
    }
}
