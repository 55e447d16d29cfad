//! Describes the bindings and their data in TypeScript, for `cargo xtask wasm --dev` to save.

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};

use ts_rs::{Config, TS, TypeVisitor};
use wasm_bindgen::prelude::*;

use crate::convert::Bytes;
use crate::steps::Steps;

const PRELUDE: &str = "// Generated from Rust by `cargo xtask wasm --dev`.

/** Long work under way. The pool steps it and gives its result. */
export interface Steps<Result> {
  advance(events: number): boolean;
  progress(): number;
  finish(): Result;
  free(): void;
}
";

#[wasm_bindgen]
pub fn typescript() -> String {
    let mut out = Declarations {
        config: Config::new().with_large_int("number"),
        seen: HashSet::new(),
        types: BTreeMap::new(),
        functions: String::new(),
    };
    crate::declare(&mut out);
    let types: String = out.types.into_values().collect();
    format!("{PRELUDE}\nexport interface Bindings {{\n{}}}\n{types}", out.functions)
}

pub struct Declarations {
    config: Config,
    seen: HashSet<TypeId>,
    types: BTreeMap<String, String>,
    functions: String,
}

impl Declarations {
    /// Declares a type and all those inside it.
    pub fn name<T: Named>(&mut self) -> String {
        T::name(self)
    }

    pub fn function(&mut self, help: &[&str], name: &str, arguments: &[(&str, String)], result: &str) {
        // Trailing arguments that take null can be left out.
        let optional_count = arguments.iter().rev().take_while(|(_, kind)| kind.ends_with(" | null")).count();
        let declare = |(index, (name, kind)): (usize, &(&str, String))| {
            format!("{name}{}: {kind}", if index + optional_count >= arguments.len() { "?" } else { "" })
        };
        let arguments: Vec<_> = arguments.iter().enumerate().map(declare).collect();
        self.functions +=
            &format!("  /**{} */\n  {name}({}): {result};\n", help.concat(), arguments.join(", "));
    }
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        if T::output_path().is_some() {
            let declaration =
                format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            if let Some(other) = self.types.insert(T::ident(&self.config), declaration.clone()) {
                assert_eq!(declaration, other, "two types share one TypeScript name; give one `ts(rename)`");
            }
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}

/// A type that a binding takes or gives.
pub trait Named {
    fn name(out: &mut Declarations) -> String;
}

impl<T: TS + 'static> Named for T {
    fn name(out: &mut Declarations) -> String {
        out.visit::<T>();
        <T as TS>::name(&out.config)
    }
}

impl<T: Named> Named for Steps<T> {
    fn name(out: &mut Declarations) -> String {
        format!("Steps<{}>", out.name::<T>())
    }
}

impl Named for Bytes {
    fn name(_: &mut Declarations) -> String {
        "Uint8Array".into()
    }
}
