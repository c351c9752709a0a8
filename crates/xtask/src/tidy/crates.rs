//! Keeps the edges between crates as the architecture draws them.

use serde_json::Value;

/// What each crate may depend on. Tests may use anything.
const EDGES: &[(&str, &str)] = &[
    ("model", ""),
    ("protocol", "model"),
    ("config", "model"),
    ("keychain", "model"),
    ("net", "model"),
    ("process", "model net"),
    ("store", "model"),
    ("syntax", "model"),
    ("specs", "model syntax"),
    ("changes", "model syntax"),
    ("lsp", "model process"),
    ("guidance", "model"),
    ("providers", "model keychain net"),
    ("forge", "model keychain net"),
    ("registries", "model net process"),
    ("git", "model process"),
    ("terminal", "model process"),
    ("agent", "model guidance providers"),
    ("tools", "model agent net process specs"),
    ("mcp", "model agent keychain net process"),
    ("acp", "model agent process providers tools"),
    (
        "host",
        "model protocol acp agent changes config forge git guidance keychain lsp mcp net process \
         providers registries specs store syntax terminal tools",
    ),
    ("server", "model protocol host keychain net"),
    ("signalbox", "model protocol server agent config git mcp process specs tools"),
    ("desktop", "model protocol server"),
    ("testkit", "model"),
    ("fuzz", "model protocol providers specs tools"),
    ("xtask", ""),
];

/// The dependencies in `cargo metadata` that `EDGES` does not allow.
pub(super) fn problems(metadata: &Value) -> Vec<String> {
    let mut problems = Vec::new();
    for package in list(&metadata["packages"]) {
        let from = name(package);
        let Some((_, allowed)) = EDGES.iter().find(|(listed, _)| *listed == from) else {
            problems.push(format!("{from} has no place among the crates."));
            continue;
        };
        let forbidden = list(&package["dependencies"])
            .filter(|dependency| dependency["path"].is_string() && dependency["kind"] != "dev")
            .map(name)
            .filter(|to| !allowed.split(' ').any(|allowed| allowed == *to));
        problems.extend(forbidden.map(|to| format!("{from} must not depend on {to}.")));
    }
    problems
}

fn list(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn name(package: &Value) -> &str {
    package["name"].as_str().unwrap_or_default().trim_start_matches("signalbox-")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_forbidden_edge_and_an_unlisted_crate_are_named() {
        let metadata = json!({ "packages": [
            { "name": "signalbox-agent", "dependencies": [
                { "name": "signalbox-model", "path": "m", "kind": null },
                { "name": "signalbox-store", "path": "s", "kind": null },
                { "name": "signalbox-testkit", "path": "t", "kind": "dev" },
                { "name": "tokio", "kind": null },
            ] },
            { "name": "signalbox-extra", "dependencies": [] },
        ] });
        assert_eq!(
            problems(&metadata),
            ["agent must not depend on store.", "extra has no place among the crates."]
        );
    }
}
