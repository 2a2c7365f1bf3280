//! Functions: known calls, and closures for the functions that are used as values.

use super::{Binding, Builder};
use crate::codegen::flow::{Arg, BlockId, Head, Node, Role, Step, Var};
use crate::ir::{self, Expr, Kind, Site};

/// The most arguments that an unknown function is given at once.
const MOST_APPLIED: usize = 4;

impl<'a> Builder<'a> {
    pub(super) fn declare(&mut self, params: &[ir::Var], site: Site) -> BlockId {
        let params = self.fresh(params.len());
        self.block(Role::Function, params, site)
    }

    pub(super) fn function(&mut self, block: BlockId, params: &[ir::Var], body: &'a Expr) {
        self.bind_all(params, &self.flow[block].params.clone());
        let name = std::mem::replace(&mut self.name, self.flow[block].name.clone());
        self.define(block, |this| this.tail(body));
        self.name = name;
    }

    /// The arity of `head`, if it is a known function.
    pub(super) fn arity(&self, head: &Expr) -> Option<usize> {
        let block = match head.kind {
            Kind::Lam(ref params, _) => return Some(params.len()),
            Kind::Global(global) => self.global_block(global)?,
            Kind::Var(var) => match self.scope[var.0 as usize] {
                Binding::Block(block) => block,
                Binding::Arg(_) => return None,
            },
            _ => return None,
        };
        Some(self.flow[block].params.len())
    }

    /// The block of a known function.
    pub(super) fn known(&mut self, head: &'a Expr) -> BlockId {
        match self.binding(head) {
            Binding::Block(block) => block,
            Binding::Arg(_) => unreachable!("it has an arity"),
        }
    }

    /// Ends with the application of a known function to any number of arguments.
    pub(super) fn apply_known(&mut self, block: BlockId, mut args: Vec<Arg>, site: Site) {
        let arity = self.flow[block].params.len();
        if args.len() < arity {
            let closure = self.closure(block, args, site);
            return self.end(site, Step::Enter(closure));
        }
        let rest = args.split_off(arity);
        if rest.is_empty() {
            return self.end(site, Step::Goto { block, args });
        }
        let function = self.call(block, args, site);
        self.apply_unknown(function, &rest, site);
    }

    pub(super) fn apply_unknown(&mut self, mut function: Var, mut args: &[Arg], site: Site) {
        self.most_applied = self.most_applied.max(args.len().min(MOST_APPLIED));
        while args.len() > MOST_APPLIED {
            let apply = Step::Apply { function, args: args[..MOST_APPLIED].to_vec() };
            let block = self.anonymous(Role::Branch, site, |this| this.end(site, apply));
            (function, args) = (self.call(block, Vec::new(), site), &args[MOST_APPLIED..]);
        }
        self.end(site, Step::Apply { function, args: args.to_vec() });
    }

    /// Allocates a function that has been given too few arguments.
    pub(super) fn closure(&mut self, function: BlockId, args: Vec<Arg>, site: Site) -> Arg {
        let key = (function, args.len());
        let block = self.closures.get(&key).copied().unwrap_or_else(|| {
            let params = self.flow[function].params[..args.len()].to_vec();
            let block = self.block(Role::Closure, params, site);
            self.flow[block].name = self.flow[function].name.clone();
            self.closures.insert(key, block);
            self.glossary.closures.insert(block, key);
            self.unfinished.push(key);
            block
        });
        self.alloc(Node { head: Head::Closure(block), args }, site)
    }

    /// Gives each closure its entries, now that it is known how many arguments they may get.
    pub(super) fn finish_closures(&mut self) {
        while let Some(key @ (function, held)) = self.unfinished.pop() {
            let site = self.flow[self.flow[function].entry].site;
            let mut params = self.flow[function].params.clone();
            params.extend(self.fresh(self.most_applied));
            self.define(self.closures[&key], |this| {
                let entries: Vec<_> = (1..=this.most_applied)
                    .map(|given| (params[held..held + given].to_vec(), this.hole()))
                    .collect();
                this.end(site, Step::Entries(entries.clone()));
                for (given, entry) in entries {
                    this.cursor = entry;
                    let args = params[..held + given.len()].iter().copied().map(Arg::Var);
                    this.apply_known(function, args.collect(), site);
                }
            });
        }
    }
}
