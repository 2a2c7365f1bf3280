//! One plain sentence on what a step did. Source text in it stands between ‘ and ’.

use super::events::{Event, Seen, Step};
use super::machine::{Frame, Machine, Node, Value};
use super::words::{NodeKind, Waiting, Words};
use crate::machine::{
    Atom, Beginning, CONSOLE_PORT, Code, Expect, Header, MESSAGE_PORT, Op, VALUE,
};
use crate::sim::Outcome;

impl Step<'_> {
    pub fn sentence(&self) -> String {
        let told = self.events.iter().filter(|event| !self.words.is_silent(event, self.machine));
        let mut clauses: Vec<_> = told.map(|event| self.clause(event)).collect();
        // A template repeats the tests of the one that it runs in place of.
        clauses.dedup();
        clauses.dedup_by(|second, first| {
            let rest =
                second.strip_prefix("allocates ").filter(|_| first.starts_with("allocates "));
            rest.map(|rest| *first += &format!(" and {rest}")).is_some()
        });
        let last = clauses.pop().unwrap_or_else(|| "goes on".into());
        let text = match clauses.is_empty() {
            true => format!("{last}."),
            false => format!("{}, and {last}.", clauses.join(", ")),
        };
        text[..1].to_uppercase() + &text[1..]
    }

    /// Starts with a word of its own.
    fn clause(&self, event: &Event) -> String {
        let words = self.words;
        match event {
            Event::Started => "starts the program".into(),
            Event::Waited(cycles) => format!("waits {cycles} cycles for the collector"),
            &Event::Tested { by, op, operands, holds } => words.test(by, op, operands, holds),
            &Event::Computed { op, operands, result } => words.operation(op, operands, result),
            Event::Allocated(node) if matches!(node.header, Header::Hole(_)) => {
                format!("allocates #{} for the result of a call", node.id)
            }
            Event::Allocated(node) if node.is_reserved && node.code.is_none() => {
                let name = words.bound_to(node).unwrap_or_else(|| "a cycle".into());
                format!("allocates #{} for {name}", node.id)
            }
            Event::Allocated(node) => format!("allocates {}", words.node(node)),
            Event::Pushed(frame) => format!("pushes {}", words.continuation(frame)),
            Event::Jumped => match words.begun(self.machine.template) {
                Some((Beginning::Thunk, name)) => {
                    format!("needs ‘{}’ at once, so evaluates it without a thunk", words.name(name))
                }
                callee => {
                    let callee = callee.map(|(_, name)| words.name(name)).unwrap_or_default();
                    let args = words.listed(" with ", &words.variables(self.machine));
                    format!("calls ‘{callee}’{args}")
                }
            },
            Event::Demanded { by, subject, frame } => words.demand(*by, *subject, frame.as_ref()),
            Event::Applied { function, args, count } => {
                let args: Vec<_> = args[..*count].iter().map(|&arg| words.value(arg)).collect();
                let args = args.join(" and ");
                match function.1 {
                    Some(node) if is_unevaluated(&node) => {
                        format!("forces {} so as to apply it to {args}", words.node(&node))
                    }
                    Some(node @ Node { header: Header::Data(_), id, .. }) => {
                        format!("applies #{id}, ‘{}’, to {args}", words.title(&node))
                    }
                    _ => format!("applies {} to {args}", words.seen(*function)),
                }
            }
            Event::Returned(value) => format!("returns {}", words.seen(*value)),
            Event::ReturnedFields(tag, fields) => format!("returns {}", words.data(*tag, fields)),
            Event::Forwarded(node) if is_unevaluated(node) => {
                format!("forces {}", words.node(node))
            }
            Event::Forwarded(node) => format!("finds {}", words.contents(node)),
            Event::Began(id) => format!("pushes an update frame for #{id}"),
            Event::Joined(node) => {
                let outer = words.value(node.fields[0]);
                format!("points #{} at {outer}, whose update frame will do for both", node.id)
            }
            Event::Freed(node) if is_unevaluated(node) => {
                format!("frees #{}, which is not shared and so needs no update", node.id)
            }
            Event::Freed(node) => format!("frees #{}, which is not shared", node.id),
            Event::Updated(node) if node.code.is_none() => format!("writes it to #{}", node.id),
            Event::Updated(node) => format!("overwrites thunk #{} with it", node.id),
            Event::Filled { old, new } => match words.kind(new.header) {
                NodeKind::Link => {
                    let [old, now] = [old, new].map(|node| words.value(node.fields[0]));
                    format!("changes the contents of #{} from {old} to {now}", new.id)
                }
                _ => format!("ties the knot by filling in {}", words.node(new)),
            },
            Event::Mended(node) => format!("copies that into #{}", node.id),
            Event::CollectionBegan => {
                let used = nodes(self.machine.nodes.len());
                format!("the collector starts to mark, beside the program, with {used} in use")
            }
            Event::Shortcut(node) if node.header == Header::Value => {
                let target = words.value(node.fields[0]);
                format!("the collector points #{} straight at its value, {target}", node.id)
            }
            Event::Shortcut(node) => format!("the collector finds that #{} needs itself", node.id),
            Event::CollectionEnded(freed) => {
                let (freed, left) = (nodes(*freed), self.machine.nodes.len());
                format!(
                    "the collector has freed {freed} that nothing could reach, which leaves {left}"
                )
            }
            Event::Stopped(Outcome::Done, _) => "the program has finished".into(),
            Event::Stopped(Outcome::CycleLimit(_), _) => "stops with a fault: cycle limit".into(),
            Event::Stopped(Outcome::Fault(fault), message) => match &message[..] {
                [] => format!("stops with a fault: {}", fault.kind),
                _ => format!(
                    "stops with a fault: {} {:?}",
                    fault.kind,
                    String::from_utf8_lossy(message)
                ),
            },
        }
    }
}

impl Words<'_> {
    /// Whether an event would teach a reader nothing. `machine` is as the step left it.
    pub(super) fn is_silent(&self, event: &Event, machine: &Machine) -> bool {
        match event {
            Event::Tested { op, .. } => *op == Op::Evaluated,
            Event::Allocated(node) => self.is_scenery(node),
            Event::Jumped => self.begun(machine.template).is_none(),
            Event::Demanded { subject: Seen(Value::Atom(atom), _), frame: Some(frame), .. } => {
                frame.then.expect == Expect::Any && atom.fault().is_none()
            }
            _ => false,
        }
    }

    /// A node's kind and number, and what it holds.
    fn node(&self, node: &Node) -> String {
        let (id, kind) = (node.id, self.kind(node.header));
        let name = self.bound_to(node).map(|name| format!("{name} = ")).unwrap_or_default();
        match node.header {
            Header::Data(tag) if matches!(kind, NodeKind::Partial | NodeKind::Function) => {
                format!("{kind} {name}#{id} for {}", self.data(tag, &node.fields))
            }
            Header::Data(_) | Header::Value => format!("{name}{}", self.contents(node)),
            _ => format!("thunk #{id} for ‘{name}{}’", self.title(node)),
        }
    }

    /// An evaluated node's number and value.
    fn contents(&self, node: &Node) -> String {
        format!("#{} = {}", node.id, self.held(node))
    }

    fn held(&self, node: &Node) -> String {
        match node.header {
            Header::Data(tag) => self.data(tag, &node.fields),
            _ => self.value(node.fields[0]),
        }
    }

    fn seen(&self, Seen(value, node): Seen) -> String {
        match (value, node) {
            (_, Some(node)) => self.contents(&node),
            (Value::Atom(atom), _) if atom.has_tag() => format!("‘{}’", self.value(value)),
            _ => self.value(value),
        }
    }

    fn continuation(&self, frame: &Frame) -> String {
        let Waiting::Case(_, saved) = self.waiting(frame) else { return "a frame".into() };
        format!("a case continuation{}", self.listed(" that saves ", &saved))
    }

    fn demand(&self, by: Code, subject: Seen, frame: Option<&Frame>) -> String {
        let source = self.templates[by as usize].registers[VALUE];
        let variable = self.names(by).variables.iter().find(|(found, _)| *found == source);
        let name = variable.and_then(|(_, name)| name.written.as_ref().map(|_| self.name(name)));
        let (name, comma) = name.map_or((String::new(), ""), |name| (format!("{name}, "), ","));
        match (subject.1, frame) {
            (Some(node), _) if matches!(node.header, Header::Hole(_)) => {
                format!("needs {name}{}, which is already under evaluation", self.node(&node))
            }
            (Some(node), Some(frame)) if is_unevaluated(&node) => {
                format!(
                    "forces {name}{}{comma} under {}",
                    self.node(&node),
                    self.continuation(frame)
                )
            }
            (Some(node), None) if is_unevaluated(&node) => {
                format!("forces {name}{}{comma} as its own result", self.node(&node))
            }
            (Some(node), _) if node.code.is_some() => {
                let (id, value) = (node.id, self.held(&node));
                let ending = if frame.is_none() { ", which is its result" } else { "" };
                format!(
                    "finds that {name}thunk #{id}{comma} is already evaluated to {value}{ending}"
                )
            }
            (Some(node), _) if self.kind(node.header) == NodeKind::Link => {
                format!("reads {name}{}", self.contents(&node))
            }
            _ if name.is_empty() => format!("looks at {}", self.seen(subject)),
            _ => format!("looks at {name}which is {}", self.seen(subject)),
        }
    }

    fn test(
        &self,
        (code, unit): (Code, usize),
        op: Op,
        operands: [Value; 2],
        holds: bool,
    ) -> String {
        let [left, right] = operands.map(|it| self.value(it));
        let relation = match (op, holds) {
            (Op::Is, true) | (Op::IsNot, false) => {
                return format!("finds that {left} matches ‘{right}’");
            }
            (Op::Is | Op::IsNot, _) => {
                return format!("finds that {left} does not match ‘{right}’");
            }
            (Op::Eq, true) | (Op::Ne, false) => "==",
            (Op::Eq | Op::Ne, _) => "/=",
            (Op::Lt, true) | (Op::Ge, false) => "<",
            _ => ">=",
        };
        let place = self.image.notes()[code as usize].alus[unit].as_ref();
        // The tables that the compiler writes have no text.
        let place = place.filter(|place| !place.bytes.is_empty());
        let written = place.map(|it| format!("at ‘{}’ ", self.quote(it))).unwrap_or_default();
        format!("finds {written}that {left} {relation} {right}")
    }

    fn operation(&self, op: Op, operands: [Value; 2], result: Value) -> String {
        let [left, right, shown] = [operands[0], operands[1], result].map(|it| self.value(it));
        let number = |value| if let Value::Atom(Atom { value, .. }) = value { value } else { 0 };
        let byte = |value| match number(value) {
            -1 => "the end of the input".into(),
            code @ 0..0x80 => format!("{:?}", code as u8 as char),
            code => format!("the byte {}", code as u8),
        };
        let symbol = match (op, number(operands[0])) {
            (Op::Store, CONSOLE_PORT) => return format!("prints {}", byte(operands[1])),
            (Op::Store, MESSAGE_PORT) => {
                return format!("adds {} to the error message", byte(operands[1]));
            }
            (Op::Store, _) => return format!("writes {right} to device {left}"),
            (Op::Load, CONSOLE_PORT) => return format!("reads {}", byte(result)),
            (Op::Load, _) => return format!("reads {shown} from device {left}"),
            (Op::Chr, _) => return format!("makes the character {shown}"),
            (Op::Tag | Op::Is | Op::IsNot | Op::Evaluated, _) => {
                let meaning = match number(result) {
                    -1 => ", as it is an integer",
                    -2 => ", as it is a character",
                    -3 => ", as it is a function",
                    _ => "",
                };
                return format!("finds that the tag of {left} is {shown}{meaning}");
            }
            (Op::Add, _) => "+",
            (Op::Sub, _) => "-",
            (Op::Mul, _) => "*",
            (Op::Eq, _) => "==",
            (Op::Ne, _) => "/=",
            (Op::Lt, _) => "<",
            (Op::Ge, _) => ">=",
            (Op::Quot, _) => "`quot`",
            (Op::Rem, _) => "`rem`",
            (Op::Div, _) => "`div`",
            (Op::Mod, _) => "`mod`",
            (Op::And, _) => ".&.",
            (Op::Or, _) => ".|.",
            (Op::Xor, _) => "`xor`",
            (Op::ShiftLeft, _) => "`shiftL`",
            (Op::ShiftRight, _) => "`shiftR`",
        };
        match op {
            Op::Eq | Op::Ne | Op::Lt | Op::Ge => {
                format!("computes that {left} {symbol} {right} is {shown}")
            }
            _ => format!("computes {left} {symbol} {right} = {shown}"),
        }
    }
}

fn is_unevaluated(node: &Node) -> bool {
    matches!(node.header, Header::Thunk(_) | Header::Select(..) | Header::Hole(_))
}

fn nodes(count: usize) -> String {
    crate::diagnostic::count(count, "node")
}
