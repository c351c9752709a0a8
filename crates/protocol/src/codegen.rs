//! Writes the method table as TypeScript, as JSON Schema and as a reference to read.

use std::collections::BTreeMap;

use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};
use ts_rs::{Config, TS, TypeVisitor};

use crate::{Notice, PROTOCOL_VERSION};

/// Each generated file's path from the repository's root, and its content.
pub fn generated_files() -> [(&'static str, String); 3] {
    let mut description = Description {
        config: Config::new().with_large_int("number"),
        declarations: BTreeMap::new(),
        signatures: String::new(),
        schemas: SchemaGenerator::default(),
        methods: Map::new(),
    };
    crate::table::describe(&mut description);
    description.visit::<Notice>();
    description.visit::<model::Error>();
    let (typescript, schema) = (description.typescript(), description.schema());
    [
        ("ui/src/host/generated.ts", typescript),
        ("docs/protocol-reference.md", crate::reference::markdown(&schema)),
        ("docs/protocol.schema.json", format!("{schema:#}\n")),
    ]
}

pub(crate) struct Description {
    config: Config,
    declarations: BTreeMap<String, String>,
    signatures: String,
    schemas: SchemaGenerator,
    methods: Map<String, Value>,
}

impl Description {
    pub(crate) fn method<P, R>(&mut self, family: &str, name: &str, doc: &str)
    where
        P: TS + JsonSchema + 'static,
        R: TS + JsonSchema + 'static,
    {
        self.visit::<P>();
        self.visit::<R>();
        let (params, result) = (P::name(&self.config), R::name(&self.config));
        self.signatures +=
            &format!("  /**{doc} */\n  \"{name}\": {{ params: {params}; result: {result} }};\n");
        let method = json!({
            "family": family.trim_end_matches("Methods"),
            "description": doc.trim(),
            "params": self.schemas.subschema_for::<P>(),
            "result": self.schemas.subschema_for::<R>(),
        });
        self.methods.insert(name.to_owned(), method);
    }

    fn typescript(&self) -> String {
        let declarations: String = self.declarations.values().map(String::as_str).collect();
        format!(
            "// Generated from the method table by `cargo xtask codegen`.\n\n\
             export const PROTOCOL_VERSION = {PROTOCOL_VERSION};\n\n\
             export interface Methods {{\n{}}}\n{declarations}",
            self.signatures
        )
    }

    fn schema(mut self) -> Value {
        json!({
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "title": "The Signalbox protocol",
            "protocolVersion": PROTOCOL_VERSION,
            "methods": self.methods,
            "notice": self.schemas.subschema_for::<Notice>(),
            "error": self.schemas.subschema_for::<model::Error>(),
            "$defs": self.schemas.definitions(),
        })
    }
}

impl TypeVisitor for Description {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only named types have a path; `Vec` and its like are written inline.
        if T::output_path().is_some() {
            let name = T::ident(&self.config);
            if self.declarations.contains_key(&name) {
                return;
            }
            let (docs, declaration) = (T::docs().unwrap_or_default(), T::decl(&self.config));
            self.declarations.insert(name, format!("\n{docs}export {declaration}\n"));
            T::visit_dependencies(self);
        }
        T::visit_generics(self);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_generated_files_are_fresh() {
        let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        for (path, content) in super::generated_files() {
            let on_disk = std::fs::read_to_string(root.join(path)).unwrap_or_default();
            assert!(on_disk == content, "{path} is stale: run `cargo xtask codegen`");
        }
    }
}
