use std::sync::Arc;

use serde_json::json;
use signalbox_tools::{EditStyle, standard, summary};

use crate::fixture::{Consenting, Fixture, call};

#[tokio::test]
async fn a_model_is_offered_one_way_to_edit_in_few_words() {
    for (model, free_form, editing, grammar) in [
        ("anthropic/claude-sonnet-4", false, "write edit", false),
        ("local/Qwen3-Coder", true, "write edit", false),
        ("openai/gpt-5", true, "apply_patch", true),
        ("router/openai/gpt-4.1", false, "apply_patch", false),
        ("claude-proxy/smol", false, "write apply_patch", false),
    ] {
        let tools = standard(
            Fixture::new().context,
            EditStyle::for_model(model, free_form),
            Arc::new(Consenting),
        );
        let offered: Vec<_> = tools.iter().filter(|t| t.offered()).map(|t| t.schema()).collect();
        let names: Vec<_> = offered.iter().map(|schema| schema.name.as_str()).collect();
        assert_eq!(names.join(" "), format!("shell job read {editing}"), "{model}");
        assert_eq!(offered.iter().any(|schema| schema.grammar.is_some()), grammar);
        assert!(serde_json::to_string(&offered).unwrap().len() < 4_500);
    }
}

#[test]
fn a_call_is_summed_up_in_a_line() {
    for (name, arguments, line) in [
        ("shell", json!({ "workdir": "ui", "command": "npm test\necho done" }), "npm test …"),
        ("write", json!({ "content": "x", "path": "a.txt" }), "a.txt"),
        ("job", json!({ "id": 2, "action": "wait" }), "wait 2"),
        ("mcp__docs__find", json!({ "limit": 3, "query": "lifetimes" }), "lifetimes"),
        ("read", json!([1]), ""),
    ] {
        assert_eq!(summary(&call(name, arguments)), line);
    }
}
