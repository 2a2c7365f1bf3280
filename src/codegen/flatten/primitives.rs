//! Primitives, once their operands are evaluated: operations, comparisons, slots and cells.

use super::{Binding, Builder};
use crate::codegen::flow::{Arg, At, Cases, Head, Node, Role, Step, Var};
use crate::ir::{self, Con, Expr, Prim, Site};
use crate::machine::{FaultKind, Op};

impl<'a> Builder<'a> {
    pub(super) fn operands(&mut self, operands: &'a [Expr]) -> [Arg; 2] {
        [0, 1].map(|n| operands.get(n).map_or(Arg::ZERO, |operand| self.force(operand)))
    }

    /// Ends the block with the result of a primitive on evaluated operands.
    pub(super) fn finish_prim(&mut self, prim: Prim, args: [Arg; 2], site: Site) {
        if prim.is_comparison() {
            return self.branch(prim, args, site, |this, con| {
                this.end(site, Step::Enter(this.bare(con)));
            });
        }
        let result = self.compute(prim, args, site);
        self.end(site, Step::Enter(result));
    }

    pub(super) fn compute(&mut self, prim: Prim, args: [Arg; 2], site: Site) -> Arg {
        match prim {
            Prim::Slot(slot) => self.slot(args[0], slot, site),
            // A cell is a link too. The copy that carries its contents is seldom built.
            Prim::NewCell | Prim::ReadCell => {
                let copy = self.copy_link(args[0], site);
                self.alloc(copy, site)
            }
            Prim::WriteCell => {
                let (var, node) = (self.in_variable(args[0], site), self.copy_link(args[1], site));
                self.emit(site, |next| Step::Fill { var, node, next });
                Arg::ZERO
            }
            _ => {
                let (var, (op, operands)) = (self.flow.fresh(), operation(prim, args));
                self.emit(site, |next| Step::Compute { var, op, operands, next });
                Arg::Var(var)
            }
        }
    }

    fn slot(&mut self, node: Arg, slot: u8, site: Site) -> Arg {
        let (var, node) = (self.flow.fresh(), self.in_variable(node, site));
        let mut fields = vec![Var::UNUSED; slot as usize];
        fields.push(var);
        self.emit(site, |next| Step::Eval(Cases::open(node, fields, next)));
        Arg::Var(var)
    }

    fn copy_link(&mut self, link: Arg, site: Site) -> Node {
        Node { head: Head::Con(Con::LINK), args: vec![self.slot(link, 0, site)] }
    }

    /// Compares evaluated operands, or tests one for readiness, and lets `way` go on for `False`
    /// and for `True`.
    pub(super) fn branch(
        &mut self,
        prim: Prim,
        args: [Arg; 2],
        site: Site,
        way: impl Fn(&mut Self, Con),
    ) {
        let outcomes = [Con::FALSE, Con::TRUE];
        let follow = |this: &mut Self, ways: [At; 2]| {
            for (next, con) in ways.into_iter().zip(outcomes) {
                this.cursor = next;
                ir::deep(|| way(this, con));
            }
        };
        if prim == Prim::Ready {
            let ways = self.split_on_readiness(args[0], site);
            return follow(self, ways);
        }
        let (op, operands) = operation(prim, args);
        if args.iter().any(|arg| matches!(arg, Arg::Literal(atom) if atom.is_number())) {
            let ways = self.split(op, operands, None, site);
            return follow(self, ways);
        }
        let data = self.hole();
        let on_numbers = self.split(op, operands, Some(data), site);
        self.cursor = data;
        let Binding::Block(compare) = self.global(self.program.compare, site) else {
            unreachable!("compare has two parameters")
        };
        let order = self.call(compare, args.to_vec(), site);
        let (op, operands) = operation(prim, [Arg::Var(order), Arg::ZERO]);
        let on_data = self.split(op, operands, None, site);
        for (n, con) in outcomes.into_iter().enumerate() {
            let block = self.anonymous(Role::Branch, site, |this| way(this, con));
            for next in [on_numbers[n], on_data[n]] {
                self.cursor = next;
                self.end(site, Step::Goto { block, args: Vec::new() });
            }
        }
    }

    /// A number is no less than itself. Anything else leaves the test by the way for data.
    fn split_on_readiness(&mut self, arg: Arg, site: Site) -> [At; 2] {
        let unready = self.hole();
        let [never, ready] = self.split(Op::Ge, [arg; 2], Some(unready), site);
        self.cursor = never;
        self.end(site, Step::Fail(FaultKind::TypeError));
        [unready, ready]
    }

    pub(super) fn split(
        &mut self,
        op: Op,
        operands: [Arg; 2],
        data: Option<At>,
        site: Site,
    ) -> [At; 2] {
        let ways = [self.hole(), self.hole()];
        self.end(site, Step::Branch { op, operands, ways, data });
        ways
    }
}

/// The machine's operation for a primitive, and its operands.
pub fn operation(prim: Prim, [a, b]: [Arg; 2]) -> (Op, [Arg; 2]) {
    let op = match prim {
        Prim::Gt => return (Op::Lt, [b, a]),
        Prim::Le => return (Op::Ge, [b, a]),
        Prim::Add => Op::Add,
        Prim::Sub => Op::Sub,
        Prim::Mul => Op::Mul,
        Prim::Quot => Op::Quot,
        Prim::Rem => Op::Rem,
        Prim::Div => Op::Div,
        Prim::Mod => Op::Mod,
        Prim::And => Op::And,
        Prim::Or => Op::Or,
        Prim::Xor => Op::Xor,
        Prim::ShiftLeft => Op::ShiftLeft,
        Prim::ShiftRight => Op::ShiftRight,
        Prim::Eq => Op::Eq,
        Prim::Ne => Op::Ne,
        Prim::Lt => Op::Lt,
        Prim::Ge => Op::Ge,
        Prim::Chr => Op::Chr,
        Prim::Tag => Op::Tag,
        Prim::Load | Prim::Input => Op::Load,
        Prim::Store => Op::Store,
        Prim::Ready | Prim::Slot(_) | Prim::NewCell | Prim::ReadCell | Prim::WriteCell => {
            unreachable!("it is more than an operation")
        }
    };
    (op, [a, b])
}
