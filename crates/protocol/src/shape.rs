//! Says in a few words what a JSON Schema allows.

use serde_json::Value;

/// How to write a named type, and what stands between choices.
pub(crate) struct Spelling<'a> {
    pub named: &'a dyn Fn(&str) -> String,
    pub or: &'a str,
}

pub(crate) struct Field<'a> {
    pub name: &'a str,
    pub required: bool,
    pub schema: &'a Value,
}

pub(crate) fn fields(object: &Value) -> Vec<Field<'_>> {
    let required = |name: &str| list(&object["required"]).iter().any(|each| each == name);
    let properties = object["properties"].as_object().into_iter().flatten();
    properties.map(|(name, schema)| Field { name, required: required(name), schema }).collect()
}

pub(crate) fn list(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

/// The name of the type that a schema only points to.
pub(crate) fn target(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.rsplit('/').next()
}

impl Spelling<'_> {
    /// A field in brief, such as `limit?: integer`. One that may be left out may also be null.
    pub(crate) fn field(&self, Field { name, required, schema }: &Field) -> String {
        format!("{name}{}: {}", if *required { "" } else { "?" }, self.of(schema, *required))
    }

    pub(crate) fn of(&self, schema: &Value, with_null: bool) -> String {
        let mut choices = self.choices(schema);
        choices.retain(|choice| with_null || choice != "null");
        choices.join(self.or)
    }

    fn choices(&self, schema: &Value) -> Vec<String> {
        let variants = [list(&schema["anyOf"]), list(&schema["oneOf"])].concat();
        if let Some(name) = target(schema) {
            vec![(self.named)(name)]
        } else if let Some(constant) = schema.get("const") {
            vec![constant.to_string()]
        } else if let Some(words) = schema["enum"].as_array() {
            words.iter().map(Value::to_string).collect()
        } else if !variants.is_empty() {
            variants.iter().flat_map(|variant| self.choices(variant)).collect()
        } else if let Some(kinds) = schema["type"].as_array() {
            kinds.iter().map(|kind| self.kind(kind, schema)).collect()
        } else {
            vec![self.kind(&schema["type"], schema)]
        }
    }

    fn kind(&self, kind: &Value, schema: &Value) -> String {
        let (tuple, values) = (list(&schema["prefixItems"]), &schema["additionalProperties"]);
        match kind.as_str() {
            Some("array") if !tuple.is_empty() => {
                let parts: Vec<_> = tuple.iter().map(|part| self.of(part, true)).collect();
                format!("({})", parts.join(", "))
            }
            Some("array") => format!("list of {}", self.of(&schema["items"], true)),
            Some("object") if values.is_object() => format!("map of {}", self.of(values, true)),
            Some("object") => {
                let fields: Vec<_> = fields(schema).iter().map(|each| self.field(each)).collect();
                format!("{{{}}}", fields.join(", "))
            }
            Some(kind) => kind.to_owned(),
            None => "any JSON".to_owned(),
        }
    }
}
