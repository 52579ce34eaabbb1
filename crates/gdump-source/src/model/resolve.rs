//! Works out types from their declarations, and what a selector means.

use std::sync::Arc;

use tree_sitter::Node;

use super::file::Keyword;
use super::graph::Verb;
use super::slots::{Key, Kind, SlotId};
use super::syntax::{self, all, children, specs};
use super::types::{Direction, Field, Signature, Struct, Type};
use super::{DeclId, PackageId, Program, Text};

/// How far types are followed through their names and embedded fields.
const MAX_NESTING: usize = 6;
const PLAIN: [&str; 20] = [
    "bool",
    "byte",
    "rune",
    "string",
    "error",
    "int",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "uintptr",
    "float32",
    "float64",
    "complex64",
    "complex128",
];

/// What a selector means.
#[derive(Debug)]
pub(crate) enum Member {
    Field(SlotId),
    /// With the embedded field that it is promoted from.
    Method(DeclId, Option<SlotId>),
    /// A member of this embedded field, whose type's source is not at hand.
    Foreign(SlotId),
}

impl Program {
    /// The type that a node spells. `name` is for a struct.
    pub fn type_of(&mut self, node: Option<Node<'_>>, text: &Text, name: &str) -> Type {
        let Some(node) = node else { return Type::Unknown };
        let mut inner = |field: &str| self.type_of(node.child_by_field_name(field), text, name);
        match node.kind() {
            "type_identifier" | "identifier" => match text.of(node) {
                word if PLAIN.contains(&word) => Type::Plain,
                word => match text.local_types.iter().rfind(|(it, _)| it == word) {
                    Some((_, local)) => local.clone(),
                    None => Type::Named(self.package_of(text.decl), word.into()),
                },
            },
            "qualified_type" | "selector_expression" => {
                let (package, name) = text.of(node).split_once('.').unwrap_or_default();
                self.import(text.decl, package)
                    .map_or(Type::Unknown, |it| Type::Named(it, name.into()))
            }
            "pointer_type" | "parenthesized_type" => self.type_of(node.named_child(0), text, name),
            "generic_type" => inner("type"),
            "channel_type" => {
                let direction = match text.of(node) {
                    it if it.starts_with("<-") => Direction::Receive,
                    it if it.starts_with("chan<-") => Direction::Send,
                    _ => Direction::Both,
                };
                Type::Channel(direction, Arc::new(inner("value")))
            }
            "map_type" => Type::List(Arc::new([inner("key"), inner("value")])),
            "slice_type" | "array_type" | "implicit_length_array_type" => match inner("element") {
                Type::Plain => Type::Plain,
                element => Type::List(Arc::new([Type::Plain, element])),
            },
            "function_type" => Type::Func(self.signature_of(node, text).results.into()),
            "struct_type" => self.struct_of(node, text, name),
            _ => Type::Unknown,
        }
    }

    fn struct_of(&mut self, node: Node<'_>, text: &Text, name: &str) -> Type {
        let mut fields = Vec::new();
        for field in node.named_child(0).map(children).unwrap_or_default() {
            let (spelled, names) = (text.field(field, "type"), all(field, "name"));
            let path = format!("{name}.{}", names.first().map_or("", |&it| text.of(it)));
            let ty = self.type_of(field.child_by_field_name("type"), text, &path);
            if names.is_empty() {
                let name = spelled.split('[').next().and_then(|it| it.rsplit('.').next());
                let name = name.unwrap_or_default().to_owned();
                fields.push(Field { name, ty: ty.clone(), is_embedded: true });
            }
            for name in names {
                fields.push(Field {
                    name: text.of(name).into(),
                    ty: ty.clone(),
                    is_embedded: false,
                });
            }
        }
        let id = (text.decl, node.start_byte());
        Type::Struct(Arc::new(Struct { id, name: name.to_owned(), fields }))
    }

    /// The name and the type of each parameter in a list.
    pub fn parameters<'t>(
        &mut self,
        list: Option<Node<'_>>,
        text: &'t Text,
    ) -> Vec<(&'t str, Type)> {
        let mut found = Vec::new();
        match list {
            Some(single) if single.kind() != "parameter_list" => {
                found.push(("_", self.type_of(list, text, "")));
            }
            _ => {
                for parameter in list.map(children).unwrap_or_default() {
                    let mut ty = self.type_of(parameter.child_by_field_name("type"), text, "");
                    if parameter.kind().starts_with("variadic") && ty != Type::Plain {
                        ty = Type::List(Arc::new([Type::Plain, ty]));
                    }
                    let names = all(parameter, "name");
                    found.extend(names.is_empty().then(|| ("_", ty.clone())));
                    found.extend(names.into_iter().map(|name| (text.of(name), ty.clone())));
                }
            }
        }
        found
    }

    pub fn signature_of(&mut self, function: Node<'_>, text: &Text) -> Signature {
        let mut types = |field| {
            let parameters = self.parameters(function.child_by_field_name(field), text);
            parameters.into_iter().map(|(_, ty)| ty).collect()
        };
        Signature { params: types("parameters"), results: types("result") }
    }

    /// That of a declared function. Its body is not parsed for this.
    pub fn signature(&mut self, decl: DeclId) -> Arc<Signature> {
        if let Some(known) = self.signatures.get(&decl) {
            return known.clone();
        }
        let text = self.text(decl);
        let body = text.all().match_indices(" {").map(|(at, _)| at).find(|&at| {
            let head = &text.all()[..at];
            head.matches('(').count() == head.matches(')').count()
                && !head.ends_with("struct")
                && !head.ends_with("interface")
        });
        let tree = syntax::parse(&text.all()[..body.unwrap_or(text.all().len())]);
        let function = tree.as_ref().and_then(|it| it.root_node().named_child(0));
        let signature =
            Arc::new(function.map(|it| self.signature_of(it, &text)).unwrap_or_default());
        self.signatures.insert(decl, signature.clone());
        signature
    }

    /// What a type's name stands for, one step down.
    fn definition(&mut self, package: PackageId, name: &Arc<str>) -> Type {
        let key = (package, name.clone());
        if !self.definitions.contains_key(&key)
            && let Some(decl) = self.declared(package, name, Keyword::Type)
        {
            let text = self.text(decl);
            let tree = syntax::parse(text.all());
            let declaration = tree.as_ref().and_then(|it| it.root_node().named_child(0));
            for spec in declaration.map(specs).unwrap_or_default() {
                let name = text.field(spec, "name");
                let ty = self.type_of(spec.child_by_field_name("type"), &text, name);
                self.definitions.insert((package, name.into()), ty);
            }
        }
        self.definitions.entry(key).or_default().clone()
    }

    /// The type that names stand for. One whose source is not at hand stays a name.
    pub fn underlying(&mut self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        for _ in 0..MAX_NESTING {
            let Type::Named(package, name) = &ty else { break };
            match self.definition(*package, name) {
                Type::Unknown => break,
                next => ty = next,
            }
        }
        ty
    }

    /// Whether it is this type of the standard library: `sync.Cond`.
    pub fn is_type(&self, ty: &Type, wanted: &str) -> bool {
        let Type::Named(package, name) = ty else { return false };
        wanted.split_once('.') == Some((self.packages[*package].path.as_str(), name))
    }

    pub fn is_timer(&self, ty: &Type) -> bool {
        self.is_type(ty, "time.Timer") || self.is_type(ty, "time.Ticker")
    }

    /// A context counts as its `Done` channel.
    pub fn is_channel(&self, ty: &Type) -> bool {
        matches!(ty, Type::Channel(..)) || self.is_type(ty, "context.Context")
    }

    pub fn field_slot(&mut self, owner: &Struct, field: &Field) -> SlotId {
        let key = Key::Field(owner.id, field.name.clone());
        let name = format!("{}.{}", owner.name, field.name);
        self.slots.shared(key, name.trim_start_matches('.'), &field.ty)
    }

    /// The fields of a struct that are channels or contexts.
    pub fn channels_of(&mut self, package: PackageId, owner: &str) -> Vec<SlotId> {
        let Type::Struct(owner) = self.underlying(&Type::Named(package, owner.into())) else {
            return Vec::new();
        };
        let fields: Vec<&Field> =
            owner.fields.iter().filter(|it| self.is_channel(&it.ty)).collect();
        fields.into_iter().map(|field| self.field_slot(&owner, field)).collect()
    }

    /// The others of those in the struct that a slot is a field of.
    pub fn sibling_channels(&mut self, slot: SlotId) -> Vec<SlotId> {
        let Kind::Shared(Key::Field((decl, _), _)) = self.slots[slot].kind else {
            return Vec::new();
        };
        let owner = self.slots[slot].name.split('.').next().unwrap_or_default().to_owned();
        let mut siblings = self.channels_of(self.package_of(decl), &owner);
        siblings.retain(|&it| it != slot);
        siblings
    }

    /// Whether a field's struct has no name, or has a twin, so that its values can come from another type.
    pub fn has_lookalike(&mut self, slot: SlotId) -> bool {
        let Kind::Shared(Key::Field(id, field)) = self.slots[slot].kind.clone() else {
            return false;
        };
        let package = self.package_of(id.0);
        let mut names = Vec::new();
        for file in self.packages[package].files.iter().map(|&it| self.file(it)) {
            let types = file
                .mentions(&field)
                .into_iter()
                .filter(|&it| file.chunks[it].keyword == Keyword::Type);
            names.extend(types.flat_map(|it| file.names_in(it)));
        }
        let types = names.into_iter().map(|it| self.underlying(&Type::Named(package, it.into())));
        let structs: Vec<Arc<Struct>> = types
            .filter_map(|it| if let Type::Struct(it) = it { Some(it) } else { None })
            .collect();
        let Some(own) = structs.iter().find(|it| it.id == id) else {
            return !self.slots[slot].name.contains('.');
        };
        structs.iter().any(|it| it.id != id && it.fields == own.fields)
    }

    /// The shallowest field or method with this name.
    pub fn member(&mut self, ty: &Type, name: &str) -> Option<Member> {
        let (mut level, mut foreign) = (vec![(ty.clone(), None)], None);
        for _ in 0..MAX_NESTING {
            let mut below = Vec::new();
            for (ty, embedded) in level {
                if let Type::Named(package, owner) = &ty
                    && let Some(decl) =
                        self.declared(*package, &format!("{owner}.{name}"), Keyword::Func)
                {
                    return Some(Member::Method(decl, embedded));
                }
                match self.underlying(&ty) {
                    Type::Struct(owner) => {
                        if let Some(field) = owner.fields.iter().find(|it| it.name == name) {
                            return Some(Member::Field(self.field_slot(&owner, field)));
                        }
                        for field in owner.fields.iter().filter(|it| it.is_embedded) {
                            below.push((field.ty.clone(), Some(self.field_slot(&owner, field))));
                        }
                    }
                    other => match self.has_in_sync(&other, name) {
                        Some(true) if embedded.is_some() => return embedded.map(Member::Foreign),
                        None => foreign = foreign.or(embedded),
                        Some(_) => {}
                    },
                }
            }
            level = below;
            level.truncate(MAX_NESTING * MAX_NESTING);
        }
        foreign.map(Member::Foreign)
    }

    /// Whether a type of package `sync` has this member.
    fn has_in_sync(&self, ty: &Type, name: &str) -> Option<bool> {
        let verb = Verb::of_method(name);
        if self.is_type(ty, "sync.Cond") {
            Some(name == "L" || matches!(verb, Some(Verb::Wait | Verb::Signal)))
        } else if self.is_type(ty, "sync.WaitGroup") {
            Some(name == "Go" || matches!(verb, Some(Verb::Add | Verb::Done | Verb::Wait)))
        } else {
            let is_lock =
                ["sync.Mutex", "sync.RWMutex", "sync.Locker"].iter().any(|it| self.is_type(ty, it));
            is_lock.then(|| verb.is_some_and(Verb::is_of_a_lock) || name.starts_with("Try"))
        }
    }
}
