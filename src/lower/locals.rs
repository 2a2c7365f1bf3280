//! The local variables in scope, and which local definitions use which.

use rustc_hash::FxHashMap;

use crate::ir::Var;
use crate::syntax::ast::Name;
use crate::syntax::fixity::Fixity;

struct Local {
    var: Var,
    fixity: Fixity,
    /// The group of definitions that it is from, and its definition's place in that group.
    definition: Option<(usize, u32)>,
}

/// The definitions of one `let` or `where`.
#[derive(Default)]
struct Group {
    lowering: Option<u32>,
    uses: Vec<(u32, u32)>,
}

#[derive(Default)]
pub struct Locals<'a> {
    /// The innermost is last.
    by_name: FxHashMap<&'a str, Vec<Local>>,
    bound: Vec<&'a str>,
    groups: Vec<Group>,
}

impl<'a> Locals<'a> {
    /// What [`Locals::release`] goes back to.
    pub fn mark(&self) -> usize {
        self.bound.len()
    }

    pub fn release(&mut self, mark: usize) {
        for name in self.bound.drain(mark..) {
            self.by_name.get_mut(name).and_then(Vec::pop);
        }
    }

    pub fn bind(&mut self, name: &'a str, var: Var) {
        self.push(name, Local { var, fixity: Fixity::default(), definition: None });
    }

    fn push(&mut self, name: &'a str, local: Local) {
        self.bound.push(name);
        self.by_name.entry(name).or_default().push(local);
    }

    pub fn open_group(&mut self) {
        self.groups.push(Group::default());
    }

    /// Binds a name that definition number `index` of the innermost group gives.
    pub fn define(&mut self, name: &'a str, var: Var, fixity: Fixity, index: u32) {
        self.push(name, Local { var, fixity, definition: Some((self.groups.len() - 1, index)) });
    }

    /// Counts later uses of the innermost group's names against this definition.
    pub fn start_definition(&mut self, index: Option<u32>) {
        self.groups.last_mut().expect("a group is open").lowering = index;
    }

    /// Which of the innermost group's definitions use which, by their numbers.
    pub fn close_group(&mut self) -> Vec<(u32, u32)> {
        self.groups.pop().expect("a group is open").uses
    }

    fn innermost(&self, name: &Name) -> Option<&Local> {
        self.by_name.get(&*name.text)?.last().filter(|_| name.qualifier.is_none())
    }

    /// Looks up a name for a use of it.
    pub fn find(&mut self, name: &Name) -> Option<Var> {
        let &Local { var, definition, .. } = self.innermost(name)?;
        if let Some((group, used)) = definition {
            let group = &mut self.groups[group];
            group.uses.extend(group.lowering.map(|user| (user, used)));
        }
        Some(var)
    }

    /// A variable that a pattern has just bound.
    pub fn variable(&self, name: &str) -> Var {
        self.by_name[name].last().expect("the pattern binds it").var
    }

    pub fn fixity(&self, name: &Name) -> Option<Fixity> {
        self.innermost(name).map(|local| local.fixity)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.bound.iter().copied()
    }
}
