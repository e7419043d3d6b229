//! Holds the direction of imports in every crate of the workspace: top-level modules import only from lower layers,
//! and sibling modules at any depth never import each other in a circle.
//!
//! An import is any path in a `use` or in code, followed through re-exports to the module that defines the item.
//! Test-only code is ignored. A child may use the items that its parent defines.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, ImplItem, Item, ItemMod, ItemUse, Macro, Meta, Token, UseTree};

/// A crate's top-level modules, highest layer first. Two modules of one layer never import each other.
type Layers = &'static [&'static [&'static str]];

const GUEST_LAYERS: Layers =
    &[&["api"], &["checkup", "sync"], &["withdrawals", "rules"], &["activity", "prose"], &["store"], &["base"]];
const HOST_LAYERS: Layers = &[
    &["cli"],
    &["hook", "mcp"],
    &["render"],
    &["ops"],
    &["discovery"],
    &["runtime"],
    &["sys"],
    &["failure"],
    &["bindings"],
];

/// The segments of a path from the crate's root, without the leading `crate`.
type ItemPath = Vec<String>;

/// The modules of one crate, and the paths that each of them mentions.
#[derive(Default)]
struct Crate {
    modules: BTreeSet<ItemPath>,
    /// Pairs of a module and a path that it mentions.
    mentions: BTreeSet<(ItemPath, ItemPath)>,
    /// What each name that a `use` introduces stands for.
    aliases: BTreeMap<ItemPath, ItemPath>,
}

/// An import between two children of the module `parent`, or between their descendants.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SiblingImport {
    parent: String,
    from: String,
    to: String,
}

impl Crate {
    /// Reads the crate whose root file is at `root`, relative to the workspace.
    fn read(root: &str) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(root);
        Self::parse(&fs::read_to_string(&root).unwrap(), root.parent().unwrap())
    }

    /// Parses the text of a crate's root file. The files of its modules are looked for in `folder`.
    fn parse(source: &str, folder: &Path) -> Self {
        let mut collector = Collector { found: Self::default(), module: Vec::new(), root_folder: folder.to_owned() };
        collector.visit_file(&syn::parse_file(source).unwrap());
        collector.found
    }

    /// The innermost module that `path` leads through.
    fn module_of<'p>(&self, path: &'p [String]) -> &'p [String] {
        let depth = (1..=path.len()).take_while(|&length| self.modules.contains(&path[..length])).count();
        &path[..depth]
    }

    /// The modules that `path` depends on: the one that it names, then each one that a re-export leads to.
    fn modules_behind(&self, path: &[String]) -> Vec<ItemPath> {
        let mut modules = Vec::new();
        let mut followed = BTreeSet::new();
        let mut path = path.to_vec();
        loop {
            let module = self.module_of(&path);
            modules.push(module.to_vec());
            let Some((name, rest)) = path.split_at_checked(module.len() + 1) else { return modules };
            match self.aliases.get(name) {
                Some(target) if followed.insert(name.to_vec()) => path = [target, rest].concat(),
                _ => return modules,
            }
        }
    }

    fn sibling_imports(&self) -> BTreeSet<SiblingImport> {
        let mut imports = BTreeSet::new();
        for (module, path) in &self.mentions {
            for target in self.modules_behind(path) {
                let shared = module.iter().zip(&target).take_while(|(one, other)| one == other).count();
                if let (Some(from), Some(to)) = (module.get(shared), target.get(shared)) {
                    imports.insert(SiblingImport {
                        parent: module[..shared].iter().fold("crate".to_owned(), |path, name| path + "::" + name),
                        from: from.clone(),
                        to: to.clone(),
                    });
                }
            }
        }
        imports
    }

    /// Describes each top-level module that has no layer, and each import that does not go to a lower layer.
    fn layer_violations(&self, layers: Layers) -> Vec<String> {
        let layer_of = |name: &str| layers.iter().position(|layer| layer.contains(&name));
        let mut violations = Vec::new();
        for module in &self.modules {
            if let [name] = &module[..]
                && layer_of(name).is_none()
            {
                violations.push(format!("{name} has no layer"));
            }
        }
        for SiblingImport { parent, from, to } in self.sibling_imports() {
            if parent == "crate"
                && let (Some(from_layer), Some(to_layer)) = (layer_of(&from), layer_of(&to))
                && to_layer <= from_layer
            {
                violations.push(format!("{from} imports {to}"));
            }
        }
        violations
    }

    /// Describes each import that is part of a circle among siblings.
    fn circular_imports(&self) -> Vec<String> {
        let imports = self.sibling_imports();
        let circular = imports.iter().filter(|import| leads_back(import, &imports));
        circular.map(|SiblingImport { parent, from, to }| format!("in {parent}: {from} imports {to}")).collect()
    }
}

/// Whether some chain of `imports` leads from the module that `start` imports back to the one that imports it.
fn leads_back(start: &SiblingImport, imports: &BTreeSet<SiblingImport>) -> bool {
    let mut reached = BTreeSet::new();
    let mut pending = vec![&start.to];
    while let Some(module) = pending.pop() {
        for import in imports {
            if import.parent == start.parent && import.from == *module && reached.insert(&import.to) {
                pending.push(&import.to);
            }
        }
    }
    reached.contains(&start.from)
}

/// Walks a crate's syntax trees, and fills a [`Crate`].
struct Collector {
    found: Crate,
    /// The module that is being walked.
    module: ItemPath,
    root_folder: PathBuf,
}

impl Collector {
    /// Records a path as the current module wrote it, and returns it as seen from the crate's root. A path into
    /// another crate comes out as an item of the current module, so it never counts as an import.
    fn mention(&mut self, written: &[String]) -> ItemPath {
        let mut path = self.module.clone();
        for segment in written {
            match segment.as_str() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                _ => path.push(segment.clone()),
            }
        }
        self.found.mentions.insert((self.module.clone(), path.clone()));
        path
    }

    fn collect_use(&mut self, prefix: &[String], tree: &UseTree) {
        let (original, alias) = match tree {
            UseTree::Path(path) => return self.collect_use(&child(prefix, &path.ident), &path.tree),
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.collect_use(prefix, tree);
                }
                return;
            }
            UseTree::Glob(_) => return drop(self.mention(prefix)),
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        let target = self.mention(&child(prefix, original));
        let name = match target.last() {
            Some(module) if alias == "self" => module.clone(),
            _ => alias.to_string(),
        };
        self.found.aliases.insert(child(&self.module, name), target);
    }

    /// Parses the file of the current module, which is either `NAME.rs` or `NAME/mod.rs`.
    fn module_file(&self) -> syn::File {
        let folder = self.root_folder.join(self.module.join("/"));
        let source =
            fs::read_to_string(folder.with_extension("rs")).or_else(|_| fs::read_to_string(folder.join("mod.rs")));
        let source = source.unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
        syn::parse_file(&source).unwrap_or_else(|error| panic!("{}: {error}", folder.display()))
    }
}

impl Visit<'_> for Collector {
    fn visit_item(&mut self, item: &Item) {
        let attributes: &[Attribute] = match item {
            Item::Const(item) => &item.attrs,
            Item::Enum(item) => &item.attrs,
            Item::Fn(item) => &item.attrs,
            Item::Impl(item) => &item.attrs,
            Item::Mod(item) => &item.attrs,
            Item::Struct(item) => &item.attrs,
            Item::Use(item) => &item.attrs,
            _ => &[],
        };
        if !is_test_only(attributes) {
            visit::visit_item(self, item);
        }
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        if !matches!(item, ImplItem::Fn(method) if is_test_only(&method.attrs)) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_item_mod(&mut self, module: &ItemMod) {
        self.module.push(module.ident.to_string());
        self.found.modules.insert(self.module.clone());
        if module.content.is_some() {
            visit::visit_item_mod(self, module);
        } else {
            self.visit_file(&self.module_file());
        }
        self.module.pop();
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        self.collect_use(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        // A lone name is a local one, or was recorded with its `use`.
        if path.segments.len() > 1 {
            let written: Vec<_> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
            self.mention(&written);
        }
        visit::visit_path(self, path);
    }

    /// Looks into the macros whose arguments are expressions, such as `format!`.
    fn visit_macro(&mut self, call: &Macro) {
        visit::visit_macro(self, call);
        for argument in call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).unwrap_or_default() {
            self.visit_expr(&argument);
        }
    }
}

fn child(path: &[String], name: impl ToString) -> ItemPath {
    [path, &[name.to_string()]].concat()
}

/// Whether the attributes hold `#[cfg(test)]` or `#[cfg(all(test, ...))]`.
fn is_test_only(attributes: &[Attribute]) -> bool {
    let mut conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    conditions.any(|condition| requires_test(&condition.meta))
}

fn requires_test(condition: &Meta) -> bool {
    match condition {
        Meta::List(list) if list.path.is_ident("cfg") || list.path.is_ident("all") => {
            let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).unwrap_or_default();
            parts.iter().any(requires_test)
        }
        _ => condition.path().is_ident("test"),
    }
}

#[track_caller]
fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn the_guest_imports_only_downward() {
    assert_none(Crate::read("guest/src/lib.rs").layer_violations(GUEST_LAYERS));
}

#[test]
fn the_host_imports_only_downward() {
    assert_none(Crate::read("host/src/main.rs").layer_violations(HOST_LAYERS));
}

#[test]
fn the_guest_has_no_circle() {
    assert_none(Crate::read("guest/src/lib.rs").circular_imports());
}

#[test]
fn the_host_has_no_circle() {
    assert_none(Crate::read("host/src/main.rs").circular_imports());
}

#[test]
fn the_adapters_have_no_circle() {
    assert_none(Crate::read("adapters/src/lib.rs").circular_imports());
}

#[test]
fn transcripts_and_the_shell_know_nothing_of_each_other() {
    let imports = Crate::read("guest/src/lib.rs").sibling_imports();
    let has = |from: &str, to: &str| {
        imports.contains(&SiblingImport { parent: "crate::activity".into(), from: from.into(), to: to.into() })
    };
    assert!(has("transcript", "event") && has("shell", "event"));
    assert!(!has("transcript", "shell") && !has("shell", "transcript"));
}

#[test]
fn an_import_that_goes_up_or_sideways_is_found() {
    let source = r#"
        mod top { use crate::{left::A, bottom}; }
        mod left { fn f() { format!("{}", crate::right::NAME); } }
        mod right { #[cfg(test)] use crate::top::B; }
        mod bottom { mod deep { use super::super::top::*; } }
        mod stray {}
    "#;
    assert_eq!(
        Crate::parse(source, Path::new("")).layer_violations(&[&["top"], &["left", "right"], &["bottom"]]),
        ["stray has no layer", "bottom imports top", "left imports right"]
    );
}

#[test]
fn a_circle_is_found_at_any_depth_and_through_a_re_export() {
    let source = "
        mod outer {
            pub use a::Exported;
            struct Shared;
            mod a { use super::b::B; }
            mod b { mod deep { fn f(_: crate::outer::c::C) {} } }
            mod c { use super::{Exported, Shared, d::D}; }
            mod d { use super::Shared; #[cfg(all(test, unix))] mod tests { use crate::outer::a::A; } }
        }
    ";
    assert_eq!(
        Crate::parse(source, Path::new("")).circular_imports(),
        ["in crate::outer: a imports b", "in crate::outer: b imports c", "in crate::outer: c imports a"]
    );
}
