//! Gives each thing that a trace still wants its place in a template, if there is room.

use super::endings::Ending;
use super::{Filled, Hand, LONGEST, MOST_NODES, Operation, Trace, Tracer, Value};
use crate::codegen::draft::{Draft, Scope, function_of, function_tag};
use crate::codegen::facts::Fact;
use crate::codegen::flow::{BlockId, Head};
use crate::machine::{
    ALLOCS, ALUS, Alloc, Alu, Atom, Config, FIELDS, Header, LITERALS, Mode, Op, Source, Template,
    Transfer,
};

/// Which of a trace's nodes and operations are wanted. A step adds at most one of each.
pub(super) struct Reach {
    pub nodes: [bool; MOST_NODES + 1],
    operations: [bool; LONGEST as usize + 1],
}

impl Trace {
    /// What is demanded, and what `roots` lead to.
    pub(super) fn reach(&self, roots: impl Iterator<Item = Value>) -> Reach {
        let mut reach = Reach { nodes: [false; _], operations: [false; _] };
        for (wanted, operation) in reach.operations.iter_mut().zip(&self.operations) {
            *wanted = operation.is_demanded();
        }
        roots.for_each(|root| self.mark(root, &mut reach));
        reach
    }

    fn mark(&self, value: Value, reach: &mut Reach) {
        match value {
            Value::Node(n) if !std::mem::replace(&mut reach.nodes[n], true) => {
                self.nodes[n].fields.into_iter().for_each(|field| self.mark(field, reach));
            }
            Value::Result(n) => {
                reach.operations[n] = true;
                if let Some(thunk) = self.operations[n].thunk {
                    self.mark(Value::Node(thunk), reach);
                }
            }
            _ => {}
        }
    }
}

/// What is in each unit of a template.
struct Units {
    /// Each operation, and its index in the trace if it has one.
    alus: [Option<(Operation, Option<usize>)>; ALUS],
    /// Indices into the nodes of the trace. None in a taken unit is the box for a call's result.
    allocs: [Option<Option<usize>>; ALLOCS],
    literals: [Option<Atom>; LITERALS],
}

impl Units {
    fn assign(trace: &Trace, ending: &Ending) -> Option<Units> {
        let mut units = Units { alus: [None; _], allocs: [None; _], literals: [None; _] };
        let mut reach = trace.reach(ending.registers.into_iter().chain(ending.fields));
        let wanted = trace.operations.iter().enumerate().filter(|&(n, _)| reach.operations[n]);
        let mut operations: Vec<_> = wanted.map(|(n, &operation)| (operation, Some(n))).collect();
        for &(value, site) in &trace.assumed {
            if !operations.iter().any(|(it, _)| it.is_demanded() && it.operands.contains(&value)) {
                let (op, mode, operands) = (Op::Evaluated, Mode::Test, [value, Value::ZERO]);
                operations.push((Operation { op, mode, operands, site, thunk: None }, None));
            }
        }
        let demanded = operations.iter().filter(|(operation, _)| operation.is_demanded()).count();
        if demanded > 1 && operations.iter().any(|(operation, _)| operation.op.is_slow()) {
            return None;
        }
        if let Transfer::Call { boxed: true, .. } = ending.transfer {
            units.allocs[0] = Some(None);
        }
        // The slow unit is behind the first ALU, and a speculation is tied to an allocation.
        operations
            .sort_by_key(|(operation, _)| (!operation.op.is_slow(), operation.thunk.is_none()));
        for (operation, index) in operations {
            let is_free = |&n: &usize| {
                units.alus[n].is_none()
                    && (operation.thunk.is_none() || units.allocs.get(n) == Some(&None))
            };
            let unit = (0..ALUS).find(is_free)?;
            units.alus[unit] = Some((operation, index));
            if let Some(thunk) = operation.thunk {
                units.allocs[unit] = Some(Some(thunk));
                reach.nodes[thunk] = false;
            }
        }
        for node in (0..trace.nodes.len()).filter(|&node| reach.nodes[node]) {
            *units.allocs.iter_mut().find(|unit| unit.is_none())? = Some(Some(node));
        }
        Some(units)
    }

    fn source(&mut self, value: Value, config: &Config) -> Option<Source> {
        Some(match value {
            Value::ZERO => Source::Zero,
            Value::Input(source) => source,
            Value::Awaited(_) => unreachable!("it is in no register yet"),
            Value::Literal(atom) => {
                // The first is filled last, since only it can be wide.
                let is_short = function_of(atom).is_some() || atom.is_short(config);
                let units = &mut self.literals[..if is_short { LITERALS } else { 1 }];
                let unit = units.iter().rposition(|unit| unit.is_none_or(|held| held == atom))?;
                units[unit] = Some(atom);
                Source::Literal(unit as u8)
            }
            Value::Node(node) => {
                Source::New(self.allocs.iter().position(|&unit| unit == Some(Some(node)))? as u8)
            }
            Value::Result(index) => {
                let holds =
                    |unit: &Option<(_, _)>| unit.is_some_and(|(_, held)| held == Some(index));
                Source::Alu(self.alus.iter().position(holds)? as u8)
            }
        })
    }
}

impl Tracer<'_> {
    pub(super) fn header(&self, head: Head) -> Header {
        let entry = |block: BlockId| self.plan.flow[block].entry;
        match head {
            Head::Con(con) => Header::Data(self.program.constructors[con].tag),
            Head::Closure(block) => Header::Data(function_tag(entry(block))),
            Head::Thunk(block) => Header::Thunk(entry(block).0),
            Head::Select(block, _, field) => Header::Select(field, entry(block).0),
        }
    }

    pub(super) fn assemble(&self, trace: &Trace, ending: &Ending) -> Option<Filled> {
        let mut units = Units::assign(trace, ending)?;
        let mut template = Template { transfer: ending.transfer, ..Template::default() };
        let mut copies = [0; Source::COUNT];
        let mut copy = |units: &mut Units, values: &[Value], places: &mut [Source]| {
            for (&value, place) in values.iter().zip(places) {
                *place = units.source(value, self.config)?;
                let may_point = trace.fact(value).may_be(Fact::DATA | Fact::THUNK);
                copies[place.index()] += usize::from(may_point);
            }
            Some(())
        };
        copy(&mut units, &ending.registers, &mut template.registers)?;
        copy(&mut units, &ending.fields, &mut template.fields)?;
        for (unit, node) in units.allocs.into_iter().enumerate() {
            let Some(node) = node else { continue };
            let mut alloc = Alloc { header: Header::Hole(0), fields: [Source::Zero; FIELDS] };
            if let Some(node) = node {
                alloc.header = self.header(trace.nodes[node].head);
                copy(&mut units, &trace.nodes[node].fields, &mut alloc.fields)?;
            }
            template.allocs[unit] = Some(alloc);
        }
        for (unit, operation) in units.alus.into_iter().enumerate() {
            let Some((Operation { op, mode, operands, .. }, _)) = operation else { continue };
            let [left, right] = operands.map(|value| units.source(value, self.config));
            template.alus[unit] = Some(Alu { op, mode, left: left?, right: right? });
        }
        template.literals = units.literals.map(Option::unwrap_or_default);
        template.share = sharing(copies, trace.hand);
        let draft = Box::new(Draft {
            template,
            name: String::new(),
            site: self.plan.flow[ending.at].site,
            alus: units.alus.map(|unit| unit.map(|(operation, _)| operation.site)),
            start: Some(self.start),
            events: trace.events.clone(),
            scope: Scope {
                nodes: units.allocs.map(|unit| trace.nodes[unit??].var),
                ..Scope::default()
            },
        });
        let context = ending.context.clone().map(|context| (context, trace.path.chance));
        Some(Filled { draft, exits: self.given.exits(trace), context })
    }
}

/// The sources to mark as shared, given how often each is copied.
fn sharing(mut copies: [usize; Source::COUNT], hand: Hand) -> u32 {
    // A field in hand is a copy of one in the value's node, if that lives on.
    let value = Source::FIRST_REGISTER + crate::machine::VALUE;
    let fields = Source::FIRST_FIELD..Source::FIRST_LITERAL;
    if hand != Hand::Nothing && copies[value] > 0 && copies[fields.clone()].iter().any(|&n| n > 0) {
        fields.chain([value]).for_each(|index| copies[index] *= 2);
    }
    (0..Source::COUNT).filter(|&index| copies[index] > 1).map(|index| 1 << index).sum()
}
