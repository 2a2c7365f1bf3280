//! A module: its header, imports and top-level declarations.

use super::ast::{Import, Item, Module, Name};
use super::parser::{Parsed, Parser};
use super::token::Kind;
use crate::diagnostic::Problem;

impl Parser<'_> {
    pub fn module(mut self, problems: &mut Vec<Problem>) -> Module {
        let mut module = Module::default();
        match self.header(&mut module) {
            Ok(()) => self.top_block(problems, |parser| parser.top_declaration(&mut module)),
            Err(problem) => problems.push(*problem),
        }
        module
    }

    fn header(&mut self, module: &mut Module) -> Parsed<()> {
        if self.eat("module") {
            module.name = Some(self.module_name()?);
            module.exports = self.items()?;
            self.expect("where")?;
        }
        Ok(())
    }

    fn top_declaration(&mut self, module: &mut Module) -> Parsed<()> {
        let unsupported = match *self.peek() {
            Kind::Reserved("import") => return self.import().map(|it| module.imports.push(it)),
            Kind::Reserved("data" | "newtype") => {
                return self.data().map(|it| module.types.push(it));
            }
            Kind::Reserved("type") => {
                self.advance();
                return self.type_synonym();
            }
            Kind::Reserved("class") => "type classes are not supported",
            Kind::Reserved("instance") => "instances of type classes are not supported",
            Kind::Reserved("deriving") => "standalone deriving is not supported",
            Kind::Reserved("default") => "default declarations are not supported",
            Kind::Reserved("foreign") => "foreign declarations are not supported",
            _ => return self.declaration(&mut module.bindings),
        };
        self.refuse(self.span(), unsupported)
    }

    /// A module's name, whose dots are all part of its text.
    fn module_name(&mut self) -> Parsed<Name> {
        let Kind::Constructor(word) = *self.peek() else { return self.expected("a module's name") };
        let name = self.name(word);
        Ok(Name { qualifier: None, text: name.to_string().into(), span: name.span })
    }

    fn import(&mut self) -> Parsed<Import> {
        self.advance();
        let before = self.eat_word("qualified");
        let module = self.module_name()?;
        let qualified = before || self.eat_word("qualified");
        let alias = self.eat_word("as").then(|| self.module_name()).transpose()?;
        let hiding = self.eat_word("hiding");
        Ok(Import { module, qualified, alias, hiding, items: self.items()? })
    }

    /// A list of imports or exports, if one follows.
    fn items(&mut self) -> Parsed<Option<Vec<Item>>> {
        if !self.eat("(") {
            return Ok(None);
        }
        // A comma may be left over at either end.
        let item = |parser: &mut Self| (!parser.at(")") && !parser.at(",")).then(|| parser.item());
        let items = self.commas_until(")", |parser| item(parser).transpose())?;
        Ok(Some(items.into_iter().flatten().collect()))
    }

    fn item(&mut self) -> Parsed<Item> {
        if self.eat("module") {
            return self.module_name().map(Item::Module);
        }
        let name = self.any_name()?;
        if !name.is_constructor() {
            return Ok(Item::Value(name));
        }
        let members = if !self.eat("(") {
            Some(Vec::new())
        } else if self.eat("..") {
            self.expect(")")?;
            None
        } else {
            Some(self.commas_until(")", Self::any_name)?)
        };
        Ok(Item::Type(name, members))
    }
}
