//! Fails when a change would break a program that was written against the released protocol.
#![allow(clippy::unwrap_used, reason = "test helpers fail by panicking")]

use std::collections::HashSet;

use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Sender {
    Client,
    Host,
}

struct Comparison<'a> {
    old: &'a Value,
    new: &'a Value,
    /// The pairs that were already compared, since types can hold themselves.
    compared: HashSet<(&'a str, &'a str, Sender)>,
    breaks: Vec<String>,
}

fn breaks(old: &Value, new: &Value) -> Vec<String> {
    let mut all = Comparison { old, new, compared: HashSet::new(), breaks: Vec::new() };
    for (name, was) in old["methods"].as_object().into_iter().flatten() {
        match new["methods"].get(name) {
            Some(now) => {
                all.compare(name, &was["params"], &now["params"], Sender::Client);
                all.compare(name, &was["result"], &now["result"], Sender::Host);
            }
            None => all.breaks.push(format!("{name} is gone")),
        }
    }
    for name in ["notice", "error"] {
        all.compare(name, &old[name], &new[name], Sender::Host);
    }
    all.breaks
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// One kind of value that a schema allows, such as `null`, a word, or a variant of a union.
struct Form<'a> {
    name: String,
    schema: &'a Value,
}

fn forms<'a>(schema: &'a Value, root: &'a Value) -> Vec<Form<'a>> {
    if let Some(target) = schema["$ref"].as_str().and_then(|to| root.pointer(&to[1..])) {
        return forms(target, root);
    }
    let choices = list(&schema["oneOf"]).iter().chain(list(&schema["anyOf"]));
    let mut all: Vec<_> = choices.flat_map(|choice| forms(choice, root)).collect();
    let tag = &schema["properties"]["kind"]["const"];
    let names: Vec<_> = match (&schema["const"], &schema["enum"], &schema["type"]) {
        _ if !tag.is_null() => vec![tag],
        (Value::Null, Value::Array(words), _) | (Value::Null, _, Value::Array(words)) => {
            words.iter().collect()
        }
        (Value::Null, _, kind) => [kind].into_iter().filter(|it| !it.is_null()).collect(),
        (word, ..) => vec![word],
    };
    all.extend(names.into_iter().map(|name| Form { name: name.to_string(), schema }));
    all
}

impl<'a> Comparison<'a> {
    fn compare(&mut self, at: &str, was: &'a Value, now: &'a Value, from: Sender) {
        if let Some((was, now)) = was["$ref"].as_str().zip(now["$ref"].as_str())
            && !self.compared.insert((was, now, from))
        {
            return;
        }
        let (were, are) = (forms(was, self.old), forms(now, self.new));
        let has_null = |forms: &[Form]| forms.iter().any(|form| form.name == "\"null\"");
        if from == Sender::Host && has_null(&are) && !has_null(&were) {
            self.breaks.push(format!("{at} can now be null"));
        }
        for old in were {
            match are.iter().find(|new| new.name == old.name) {
                Some(new) => self.compare_parts(at, old.schema, new.schema, from),
                None => self.breaks.push(format!("{at} can no longer be {}", old.name)),
            }
        }
    }

    fn compare_parts(&mut self, at: &str, was: &'a Value, now: &'a Value, from: Sender) {
        for (field, old) in was["properties"].as_object().into_iter().flatten() {
            match now["properties"].get(field) {
                Some(new) => self.compare(&format!("{at}.{field}"), old, new, from),
                None => self.breaks.push(format!("{at}.{field} is gone")),
            }
        }
        let (needed, given) = if from == Sender::Client { (now, was) } else { (was, now) };
        let given = list(&given["required"]);
        for field in list(&needed["required"]).iter().filter(|field| !given.contains(field)) {
            self.breaks.push(format!("{at} needs {field}, which may be left out"));
        }
        for part in ["items", "additionalProperties"] {
            self.compare(at, &was[part], &now[part], from);
        }
        for (place, old) in list(&was["prefixItems"]).iter().enumerate() {
            self.compare(at, old, &now["prefixItems"][place], from);
        }
    }
}

fn released() -> Value {
    serde_json::from_str(include_str!("../released/schema-1.json")).unwrap()
}

#[test]
fn the_released_protocol_still_holds() {
    let now = serde_json::from_str(include_str!("../../../docs/protocol.schema.json")).unwrap();
    assert_eq!(breaks(&released(), &now), [""; 0]);
}

#[test]
fn each_kind_of_break_is_found_and_an_addition_is_none() {
    let changes = [
        ("/methods", json!({}), "host.info is gone"),
        ("/$defs/HostInfo/properties", json!({}), "host.hello.pid is gone"),
        ("/$defs/HostInfo/required", json!([]), "host.hello needs \"pid\""),
        ("/$defs/HostInfo/properties/pid/type", json!("string"), "no longer be \"integer\""),
        ("/$defs/HostInfo/properties/pid/type", json!(["integer", "null"]), "can now be null"),
        ("/$defs/Hello/required", json!(["directory"]), "host.hello needs \"directory\""),
        ("/$defs/Event/oneOf", json!([]), "notice.event can no longer be \"reset\""),
    ];
    for (place, value, expected) in changes {
        let mut changed = released();
        *changed.pointer_mut(place).unwrap() = value;
        let found = breaks(&released(), &changed);
        assert!(found.iter().any(|it| it.contains(expected)), "{expected} in {found:?}");
    }

    let mut grown = released();
    grown["methods"]["host.new"] = json!({});
    grown["$defs"]["Hello"]["properties"]["more"] = json!({ "type": "string" });
    assert_eq!(breaks(&released(), &grown), [""; 0]);
}
