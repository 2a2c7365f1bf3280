//! Finds the variables that a loop only carries round, so that they can travel in one link.

use crate::codegen::flow::{Arg, BlockId, Role, Step, Var};
use crate::codegen::plan::Plan;
use crate::machine::{FIELDS, SAVED};

/// The most steps of a loop that are looked at.
const LONGEST: usize = 200;

/// If `function` is a loop that cannot keep all its variables in hand, those that it needs only on
/// its way out. Packing them once spares it a link on every turn.
pub fn passengers(plan: &Plan, function: BlockId) -> Vec<Var> {
    let block = &plan.flow[function];
    let (mut found, mut most_saved) = (None::<Vec<Var>>, 0);
    // Each path has the variables that it has not touched, and the most that it has saved.
    let mut paths = vec![(block.entry, Vec::from_iter(plan.liveness.vars(block.entry)), 0)];
    for _ in 0..LONGEST {
        let Some((at, mut idle, mut saved)) = paths.pop() else {
            let mut found =
                found.filter(|found| most_saved > SAVED && found.len() > 1).unwrap_or_default();
            found.truncate(FIELDS.min((most_saved + 1).saturating_sub(SAVED)));
            return found;
        };
        let step = &plan.flow[at].step;
        step.reads().for_each(|read| idle.retain(|&var| var != read));
        if let Some((target, args)) = step.target() {
            let is_goto = matches!(step, Step::Goto { .. });
            let goes_on = is_goto && (target == function || plan.flow[target].role == Role::Branch);
            for var in plan.liveness.vars(plan.flow[target].entry) {
                let actual = plan.flow[target].actual(var, args);
                if !(goes_on && actual == Arg::Var(var)) {
                    idle.retain(|&idle| actual != Arg::Var(idle) && !(goes_on && idle == var));
                }
            }
            if is_goto && target == function {
                most_saved = most_saved.max(saved);
                found.get_or_insert_with(|| idle.clone()).retain(|var| idle.contains(var));
            } else if goes_on {
                paths.push((plan.flow[target].entry, idle.clone(), saved));
            }
        }
        if plan.waits(at) {
            saved = saved.max(plan.saved(at).len());
        }
        let ways = step.edges().into_iter().filter(|edge| Some(edge.to) != step.way_for_data());
        paths.extend(ways.map(|edge| (edge.to, idle.clone(), saved)));
    }
    Vec::new()
}
