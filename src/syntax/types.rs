//! Declarations of data, and types, of which the parser keeps only what [`Type`] can say.

use super::ast::{Constructor, Data, Field, Name, Type};
use super::parser::{Parsed, Parser};
use super::token::Kind;

impl Parser<'_> {
    /// A type, with any context and quantifier.
    pub fn ty(&mut self) -> Parsed<Type> {
        let mut function = false;
        loop {
            if self.eat_word("forall") {
                self.type_arguments()?;
                if !self.eat_word(".") {
                    return self.expected("`.`");
                }
            }
            let part = self.applied_type()?;
            if self.eat("->") {
                function = true;
            } else if !self.eat("=>") && !self.eat("::") {
                return Ok(if function { Type::Function } else { part });
            }
        }
    }

    fn applied_type(&mut self) -> Parsed<Type> {
        match self.type_arguments()?.into_iter().next() {
            Some(head) => Ok(head.ty),
            None => self.expected("a type"),
        }
    }

    /// As many simple types as follow, each perhaps marked strict.
    fn type_arguments(&mut self) -> Parsed<Vec<Field>> {
        let mut fields = Vec::new();
        loop {
            let strict = self.eat("!");
            let ty = match *self.peek() {
                Kind::Constructor(word) => Type::Named(self.name(word).text),
                Kind::Variable(_) | Kind::Reserved("_") => {
                    self.advance();
                    Type::Other
                }
                Kind::Reserved("(" | "[") => self.nested(Self::bracketed_type)?,
                _ if strict => return self.expected("a type"),
                _ => return Ok(fields),
            };
            fields.push(Field { label: None, strict, ty });
        }
    }

    fn bracketed_type(&mut self) -> Parsed<Type> {
        let list = self.at("[");
        self.advance();
        while self.eat(",") || self.eat("->") {}
        let parts = self.commas_until(if list { "]" } else { ")" }, Self::ty)?;
        Ok(match &parts[..] {
            [Type::Named(name)] if list && &**name == "Char" => Type::Named("String".into()),
            [only] if !list => only.clone(),
            _ => Type::Other,
        })
    }

    /// What follows `type`.
    pub fn type_synonym(&mut self) -> Parsed<()> {
        if self.at_word("family") || self.at("instance") {
            return self.refuse(self.span(), "type families are not supported");
        }
        self.applied_type()?;
        self.expect("=")?;
        self.ty().map(drop)
    }

    /// A `data` or `newtype` declaration.
    pub fn data(&mut self) -> Parsed<Data> {
        let newtype = self.at("newtype");
        self.advance();
        if self.at_word("family") || self.at("instance") {
            return self.refuse(self.span(), "data families are not supported");
        }
        self.skip_context();
        let Kind::Constructor(word) = *self.peek() else { return self.expected("a type's name") };
        let name = self.name(word);
        self.type_arguments()?;
        if self.at("where") {
            return self.refuse(self.span(), "GADTs are not supported");
        }
        let constructors =
            if self.eat("=") { self.separated("|", Self::constructor)? } else { Vec::new() };
        if newtype && !matches!(&constructors[..], [only] if only.fields.len() == 1) {
            return self.refuse(name.span, "a newtype has one constructor, with one field");
        }
        let mut deriving = Vec::new();
        while self.eat("deriving") {
            let _ = self.eat_word("stock") || self.eat("newtype");
            if self.eat("(") {
                deriving.extend(self.commas_until(")", Self::class_name)?);
            } else {
                deriving.push(self.class_name()?);
            }
        }
        let derivable = ["Eq", "Ord", "Show", "Enum", "Bounded", "Read", "Ix"];
        if let Some(class) = deriving.iter().find(|class| !derivable.contains(&&*class.text)) {
            return self.refuse(class.span, format!("deriving `{class}` is not supported"));
        }
        Ok(Data { name, newtype, constructors, deriving })
    }

    /// `Eq a =>`, if that follows.
    fn skip_context(&mut self) {
        self.attempt(|parser| parser.applied_type().ok().filter(|_| parser.eat("=>")));
    }

    fn class_name(&mut self) -> Parsed<Name> {
        match *self.peek() {
            Kind::Constructor(word) => Ok(self.name(word)),
            _ => self.expected("the name of a class"),
        }
    }

    fn constructor(&mut self) -> Parsed<Constructor> {
        if self.eat_word("forall") {
            self.type_arguments()?;
            self.eat_word(".");
            self.skip_context();
        }
        let left = self.attempt(|parser| Some((parser.field().ok()?, parser.operator()?)));
        let constructor = match left {
            Some((left, name)) => {
                Constructor { name, infix: true, fields: vec![left, self.field()?] }
            }
            None => {
                let Some(name) = self.identifier() else { return self.expected("a constructor") };
                let fields = if self.eat("{") {
                    self.without_layout(|parser| parser.commas_until("}", Self::labelled))?.concat()
                } else {
                    self.type_arguments()?
                };
                Constructor { name, infix: false, fields }
            }
        };
        let name = &constructor.name;
        if !name.is_constructor() || name.qualifier.is_some() || &*name.text == ":" {
            return self.refuse(name.span, format!("`{name}` cannot be a constructor's name"));
        }
        Ok(constructor)
    }

    /// One side of an infix constructor.
    fn field(&mut self) -> Parsed<Field> {
        let strict = self.at("!");
        Ok(Field { label: None, strict, ty: self.applied_type()? })
    }

    /// `a, b :: Type` in a record.
    fn labelled(&mut self) -> Parsed<Vec<Field>> {
        let labels = self.separated(",", Self::binder)?;
        self.expect("::")?;
        let (strict, ty) = (self.at("!"), self.ty()?);
        let field = |label| Field { label: Some(label), strict, ty: ty.clone() };
        Ok(labels.into_iter().map(field).collect())
    }
}
