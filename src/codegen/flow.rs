//! The flow graph: Core as a graph of steps, each small enough to be part of a template.
//!
//! Variables are not scoped. Evaluating one overwrites it with its value, and a block takes as
//! arguments not just its parameters but whatever else is live at its entry. So liveness alone
//! does the work of lambda lifting, closure conversion and the removal of dead arguments.

use std::ops::{Index, IndexMut};

use crate::ir::{Con, Site};
use crate::machine::{Atom, FaultKind, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(pub u32);

impl Var {
    /// Stands where nothing is wanted. Never live.
    pub const UNUSED: Var = Var(u32::MAX);
}

/// A point in the graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct At(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg {
    Var(Var),
    Literal(Atom),
}

impl Arg {
    pub const ZERO: Arg = Arg::Literal(Atom::ZERO);

    pub fn var(self) -> Option<Var> {
        match self {
            Arg::Var(var) => Some(var),
            Arg::Literal(_) => None,
        }
    }
}

/// What kind of node is allocated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    Con(Con),
    Thunk(BlockId),
    /// A thunk whose block only takes this field of this constructor.
    Select(BlockId, Con, u8),
    /// A function. Its block is one [`Step::Entries`].
    Closure(BlockId),
}

impl Head {
    pub fn block(self) -> Option<BlockId> {
        match self {
            Head::Con(_) => None,
            Head::Thunk(block) | Head::Select(block, ..) | Head::Closure(block) => Some(block),
        }
    }

    pub fn thunk(self) -> Option<BlockId> {
        self.block().filter(|_| !matches!(self, Head::Closure(_)))
    }
}

/// A constructor with its fields, or a block with its arguments.
#[derive(Clone, Debug)]
pub struct Node {
    pub head: Head,
    pub args: Vec<Arg>,
}

#[derive(Clone, Debug)]
pub struct Alt {
    /// [`Con::LINK`] matches anything.
    pub con: Con,
    pub fields: Vec<Var>,
    pub next: At,
}

/// What to do with a value.
#[derive(Clone, Debug)]
pub struct Cases {
    pub binder: Var,
    pub alts: Vec<Alt>,
    /// Without it, what no alternative matches is a fault.
    pub default: Option<At>,
    /// The alternatives are tested one by one, because no table could cover the default.
    pub tested: bool,
}

impl Cases {
    /// Goes on with any value.
    pub fn any(binder: Var, next: At) -> Cases {
        Cases { binder, alts: Vec::new(), default: Some(next), tested: false }
    }

    /// Takes the fields out of a link.
    pub fn open(link: Var, fields: Vec<Var>, next: At) -> Cases {
        let alts = vec![Alt { con: Con::LINK, fields, next }];
        Cases { binder: link, alts, default: None, tested: false }
    }

    /// The alternatives and then the default, each with the fields that it binds.
    pub fn ways(&self) -> impl Iterator<Item = (At, &[Var])> {
        let alts = self.alts.iter().map(|alt| (alt.next, &alt.fields[..]));
        alts.chain(self.default.map(|next| (next, &[][..])))
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    Load {
        var: Var,
        literal: Atom,
        next: At,
    },
    Alloc {
        var: Var,
        node: Node,
        next: At,
    },
    /// Allocates a node of a cycle, whose fields a `Fill` gives later.
    Reserve {
        var: Var,
        head: Head,
        next: At,
    },
    /// Completes a node of a cycle, or [overwrites a cell](Step::writes_cell).
    Fill {
        var: Var,
        node: Node,
        next: At,
    },
    /// An operation that may never be demanded, and the thunk that would do it later.
    Speculate {
        var: Var,
        op: Op,
        operands: [Arg; 2],
        node: Node,
        next: At,
    },
    /// An operation on evaluated operands.
    Compute {
        var: Var,
        op: Op,
        operands: [Arg; 2],
        next: At,
    },
    /// Compares evaluated operands, and takes the second way if the comparison holds.
    /// Goes to `data`, if there is one, unless both are numbers. With it they may even be thunks.
    Branch {
        op: Op,
        operands: [Arg; 2],
        ways: [At; 2],
        data: Option<At>,
    },
    /// Evaluates the binder.
    Eval(Cases),
    /// Runs a block under a frame, and takes its value.
    Call {
        block: BlockId,
        args: Vec<Arg>,
        cases: Cases,
    },
    /// Runs a block as the result.
    Goto {
        block: BlockId,
        args: Vec<Arg>,
    },
    /// Evaluates an atom as the result.
    Enter(Arg),
    /// Evaluates a function and applies it, as the result.
    Apply {
        function: Var,
        args: Vec<Arg>,
    },
    /// Where a function goes when it is given one argument, two, and so on, and their names.
    Entries(Vec<(Vec<Var>, At)>),
    Fail(FaultKind),
}

/// A way out of a step, and the variables that are bound along it.
pub struct Edge<'a> {
    pub to: At,
    binder: Var,
    fields: &'a [Var],
}

impl Edge<'_> {
    pub fn binds(&self, var: Var) -> bool {
        var == self.binder || self.fields.contains(&var)
    }
}

impl Step {
    pub fn edges(&self) -> Vec<Edge<'_>> {
        let edge = |to, binder, fields| Edge { to, binder, fields };
        match self {
            Step::Load { var, next, .. }
            | Step::Alloc { var, next, .. }
            | Step::Reserve { var, next, .. }
            | Step::Fill { var, next, .. }
            | Step::Speculate { var, next, .. }
            | Step::Compute { var, next, .. } => vec![edge(*next, *var, &[])],
            Step::Branch { ways, data, .. } => {
                ways.iter().chain(data).map(|&to| edge(to, Var::UNUSED, &[])).collect()
            }
            Step::Eval(cases) | Step::Call { cases, .. } => {
                cases.ways().map(|(to, fields)| edge(to, cases.binder, fields)).collect()
            }
            Step::Entries(entries) => {
                entries.iter().map(|(params, to)| edge(*to, Var::UNUSED, params)).collect()
            }
            Step::Goto { .. } | Step::Enter(_) | Step::Apply { .. } | Step::Fail(_) => Vec::new(),
        }
    }

    /// The block that this step calls or suspends, and the arguments for its parameters.
    pub fn target(&self) -> Option<(BlockId, &[Arg])> {
        match self {
            Step::Alloc { node, .. } | Step::Fill { node, .. } | Step::Speculate { node, .. } => {
                Some((node.head.block()?, &node.args))
            }
            Step::Call { block, args, .. } | Step::Goto { block, args } => Some((*block, args)),
            _ => None,
        }
    }

    /// The variables that this step reads, apart from what its target needs.
    pub fn reads(&self) -> impl Iterator<Item = Var> {
        let (var, args): (_, &[Arg]) = match self {
            Step::Alloc { node: Node { head: Head::Con(_), args }, .. } => (None, args),
            Step::Fill { var, node: Node { head: Head::Con(_), args }, .. } => (Some(*var), args),
            Step::Fill { var, .. } => (Some(*var), &[]),
            Step::Speculate { operands, .. }
            | Step::Compute { operands, .. }
            | Step::Branch { operands, .. } => (None, operands),
            Step::Eval(cases) => (Some(cases.binder), &[]),
            Step::Enter(arg) => (arg.var(), &[]),
            Step::Apply { function, args } => (Some(*function), args),
            _ => (None, &[]),
        };
        var.into_iter().chain(args.iter().filter_map(|arg| arg.var()))
    }

    /// The collector must see what the cell held, so once spilled this follows a fetch of the cell.
    pub fn writes_cell(&self) -> bool {
        matches!(self, Step::Fill { node: Node { head: Head::Con(Con::LINK), .. }, .. })
    }

    /// Where a comparison goes unless both operands are numbers.
    pub fn way_for_data(&self) -> Option<At> {
        if let Step::Branch { data, .. } = self { *data } else { None }
    }

    pub fn cases(&self) -> Option<&Cases> {
        match self {
            Step::Eval(cases) | Step::Call { cases, .. } => Some(cases),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Point {
    pub step: Step,
    pub site: Site,
    pub block: BlockId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Function,
    /// A join point, or a scrutinee that runs under a frame of its own.
    Branch,
    Thunk,
    Closure,
}

/// A tree of steps with one entry.
#[derive(Clone, Debug)]
pub struct Block {
    /// That of the top-level definition that it is part of.
    pub name: std::sync::Arc<str>,
    pub role: Role,
    pub params: Vec<Var>,
    pub entry: At,
}

impl Block {
    /// What `var` stands for in this block when it is given `args`.
    pub fn actual(&self, var: Var, args: &[Arg]) -> Arg {
        self.params.iter().position(|&param| param == var).map_or(Arg::Var(var), |n| args[n])
    }
}

/// The whole program. A run starts at [`Flow::ROOT`].
#[derive(Clone, Debug, Default)]
pub struct Flow {
    pub points: Vec<Point>,
    pub blocks: Vec<Block>,
    pub variables: u32,
}

impl Flow {
    pub const ROOT: BlockId = BlockId(0);

    pub fn fresh(&mut self) -> Var {
        self.variables += 1;
        Var(self.variables - 1)
    }

    /// A point of `block` whose step is yet to be given.
    pub fn hole(&mut self, block: BlockId, site: Site) -> At {
        self.points.push(Point { step: Step::Fail(FaultKind::TypeError), site, block });
        At(self.points.len() as u32 - 1)
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = At> + use<> {
        (0..self.points.len() as u32).map(At)
    }
}

macro_rules! index {
    ($field:ident: $id:ty => $item:ty) => {
        impl Index<$id> for Flow {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Flow {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id.0 as usize]
            }
        }
    };
}

index!(points: At => Point);
index!(blocks: BlockId => Block);
