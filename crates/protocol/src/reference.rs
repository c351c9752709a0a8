//! Writes the JSON Schema of the method table as a page to read.

use serde_json::Value;

use crate::shape::{self, Spelling};

const INTRODUCTION: &str = "\
# Protocol reference

Every method and type of [the protocol](protocol.md). `cargo xtask codegen` writes this page from the method table.
A field with `?` may be left out, or be null.
";

pub(crate) fn markdown(schema: &Value) -> String {
    let link = |name: &str| format!("[{name}](#{})", name.to_lowercase());
    let spelling = Spelling { named: &link, or: " or " };
    let mut page = String::from(INTRODUCTION);

    let mut family = "";
    for (name, method) in schema["methods"].as_object().into_iter().flatten() {
        let this = method["family"].as_str().unwrap_or_default();
        if std::mem::replace(&mut family, this) != this {
            page += &format!("\n## {this} methods\n\n");
            page += "| Method | Does | Takes | Gives |\n|---|---|---|---|\n";
        }
        let [takes, gives] = ["params", "result"].map(|side| spelling.of(&method[side], true));
        page += &format!("| `{name}` | {} | {takes} | {gives} |\n", description(method));
    }

    page += "\n## Types\n";
    let mut types: Vec<_> = schema["$defs"].as_object().into_iter().flatten().collect();
    types.sort_by_key(|(name, _)| *name);
    for (name, definition) in types {
        let (about, lines) = (description(definition), lines(&spelling, definition));
        let parts = [format!("### {name}"), about, lines.join("\n")];
        page.extend(parts.iter().filter(|part| !part.is_empty()).map(|part| format!("\n{part}\n")));
    }
    page
}

/// One line for each field of a record, or each variant of a choice.
fn lines(spelling: &Spelling, definition: &Value) -> Vec<String> {
    let item = |shape: String, schema: &Value| match description(schema).as_str() {
        "" => format!("- {shape}"),
        about => format!("- {shape}. {about}"),
    };
    let variants = shape::list(&definition["oneOf"]);
    if !variants.is_empty() {
        let variants = variants.iter().map(|variant| item(spelling.of(variant, true), variant));
        ["One of:\n".to_owned()].into_iter().chain(variants).collect()
    } else if definition["type"] == "object" && definition["additionalProperties"].is_null() {
        let fields = shape::fields(definition);
        fields.iter().map(|field| item(spelling.field(field), field.schema)).collect()
    } else {
        vec![format!("JSON: {}.", spelling.of(definition, true))]
    }
}

fn description(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ")
}
