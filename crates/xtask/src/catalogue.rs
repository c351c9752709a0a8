//! Rewrites the bundled models.json from the data in the npm package `@earendil-works/pi-ai`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::commands::{npm, root, run};

const PACKAGE: &str = "@earendil-works/pi-ai";
const LEVELS: [&str; 7] = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

pub(crate) fn regenerate(version: Option<&OsString>) -> Result<()> {
    let version = version.map_or("latest".into(), |version| version.to_string_lossy());
    let scratch = root().join("target/catalogue");
    fs::create_dir_all(&scratch)?;
    run(npm("install --no-save --no-audit --ignore-scripts --omit=optional --prefix")
        .arg(&scratch)
        .arg(format!("{PACKAGE}@{version}")))?;
    let package = scratch.join("node_modules").join(PACKAGE);
    let folder = root().join("crates/providers/catalogue");
    let table = fs::read_to_string(folder.join("providers.toml"))?;
    let mut sections = Vec::new();
    for id in table.lines().filter_map(|line| line.strip_prefix('[')?.strip_suffix(']')) {
        let by_api = read(&package.join(format!("dist/providers/data/{id}.json")))?;
        let lines = models(id, &by_api)?.into_iter();
        let lines: Vec<_> = lines.map(|(name, model)| format!("{}:{model}", json!(name))).collect();
        sections.push(format!("\"{id}\":{{\n{}\n}}", lines.join(",\n")));
    }
    let source = format!("{PACKAGE} {}", text(&read(&package.join("package.json"))?["version"]));
    let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis();
    // A model a line, so that a diff shows which ones changed.
    let models = sections.join(",\n");
    let json = format!("{{\"source\":\"{source}\",\"as_of\":{now},\"models\":{{\n{models}\n}}}}\n");
    Ok(fs::write(folder.join("models.json"), json)?)
}

fn read(path: &Path) -> Result<Value> {
    let json = fs::read(path).with_context(|| format!("could not read {}", path.display()))?;
    Ok(serde_json::from_slice(&json)?)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn values(object: &Value) -> impl Iterator<Item = &Value> {
    object.as_object().into_iter().flat_map(|fields| fields.values())
}

fn models<'a>(provider: &str, by_api: &'a Value) -> Result<BTreeMap<&'a str, Value>> {
    let chats = values(by_api).flat_map(values).filter(|model| model["type"] == "chat");
    let chats: Vec<_> = chats.filter_map(|model| Some((api(model)?, model))).collect();
    let Some((first_api, _)) = chats.first() else { bail!("{provider} has no model left") };
    let is_gateway = chats.iter().any(|(api, _)| api != first_api);
    let describe = |(api, model): &(&str, &'a Value)| {
        let mut entry = json!({
            "name": model["name"],
            "context_window": model["contextWindow"].as_u64().filter(|tokens| *tokens > 0),
            "max_output": model["maxTokens"].as_u64().filter(|tokens| *tokens > 0),
            "price": price(model),
            "reasons": model["reasoning"],
            "sees_images": model["input"].as_array().map(|kinds| kinds.contains(&json!("image"))),
            "efforts": efforts(api, model),
            "quirks": quirks(api, model),
        });
        if is_gateway {
            entry["api"] = json!(api);
            // A gateway's own address, in providers.toml, is the one for Chat Completions.
            let url = text(&model["baseUrl"]);
            if *api != "openai-chat" && !url.is_empty() {
                let version = if *api == "anthropic-messages" { "/v1" } else { "" };
                entry["base_url"] = json!(format!("{url}{version}"));
            }
        }
        (text(&model["id"]), pruned(entry))
    };
    Ok(chats.iter().map(describe).collect())
}

fn api(model: &Value) -> Option<&'static str> {
    match text(&model["api"]) {
        "openai-completions" | "mistral-conversations" => Some("openai-chat"),
        "openai-responses" | "azure-openai-responses" => Some("openai-responses"),
        "anthropic-messages" => Some("anthropic-messages"),
        "google-generative-ai" => Some("gemini"),
        _ => None,
    }
}

fn pruned(mut entry: Value) -> Value {
    if let Some(fields) = entry.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && *value != json!([]));
    }
    entry
}

/// The source writes zero for routers and flat-rate plans, whose price is not zero but unknown.
fn price(model: &Value) -> Option<Value> {
    let given =
        |price: &Value| price.as_f64().is_some_and(|price| price > 0.0).then(|| price.clone());
    let rates = |cost: &Value| {
        pruned(json!({
            "input": cost["input"], "output": cost["output"],
            "cache_read": given(&cost["cacheRead"]), "cache_write": given(&cost["cacheWrite"]),
            "above": cost["inputTokensAbove"],
        }))
    };
    let cost = &model["cost"];
    let mut price = rates(cost);
    price["tiers"] = cost["tiers"].as_array().into_iter().flatten().map(rates).collect();
    (given(&cost["input"]).is_some() || text(&model["id"]).ends_with("free")).then(|| pruned(price))
}

/// Each of our efforts becomes the nearest level that the model has, a higher one by preference.
fn efforts(api: &str, model: &Value) -> Option<Value> {
    let map = &model["thinkingLevelMap"];
    let word = |level: &'static str| match map.get(level) {
        Some(word) => word.as_str(),
        None => (!matches!(level, "xhigh" | "max")).then_some(level),
    };
    let nearest = |at: usize| {
        let outward = LEVELS[at..].iter().chain(LEVELS[1..at].iter().rev());
        outward.copied().find_map(word).unwrap_or("high")
    };
    let has_switch = api != "openai-chat"
        || matches!(text(&model["provider"]), "deepseek" | "openrouter")
        || !matches!(text(&model["compat"]["thinkingFormat"]), "" | "openai");
    let always_thinks = text(&model["id"]).contains("gemini-2.5-pro");
    let off = match map.get("off") {
        Some(word) => word.as_str(),
        None => (has_switch && !always_thinks).then_some("none"),
    };
    let words = pruned(json!({
        "off": off, "low": nearest(2), "medium": nearest(3), "high": nearest(4), "max": nearest(6),
    }));
    let usual =
        json!({ "off": "none", "low": "low", "medium": "medium", "high": "high", "max": "high" });
    (model["reasoning"] == true && words != usual).then_some(words)
}

fn quirks(api: &str, model: &Value) -> Vec<&'static str> {
    let (compat, id) = (&model["compat"], text(&model["id"]));
    let thinking = text(&compat["thinkingFormat"]);
    let flag = |name: &str| compat[name].as_bool();
    let on = |name: &str| flag(name) == Some(true);
    // The source works these out from the address, and notes only exceptions.
    let takes_effort = flag("supportsReasoningEffort").unwrap_or_else(|| {
        let hosts =
            ["zai", "moonshotai", "together", "cloudflare-ai-gateway", "nvidia", "ant-ling"];
        api != "openai-chat" || !hosts.iter().any(|host| text(&model["provider"]).starts_with(host))
    });
    let all = [
        (model["reasoning"] == true && !takes_effort, "no-effort"),
        (thinking == "deepseek" || thinking == "zai", "thinking-type"),
        (
            api == "openai-chat" && model["provider"] == "ant-ling" && thinking.is_empty(),
            "thinking-type",
        ),
        (thinking == "zai", "keep-thinking"),
        (thinking == "qwen", "enable-thinking"),
        (thinking == "baseten", "template-thinking"),
        (thinking == "together", "reasoning-enabled"),
        (compat["cacheControlFormat"] == "anthropic", "cache-markers"),
        (on("requiresReasoningContentOnAssistantMessages"), "reasoning-content"),
        (on("requiresNonNullAssistantContent"), "non-null-content"),
        (on("zaiToolStream"), "tool-stream"),
        (on("supportsOpenAIGrammarTools"), "free-form-tools"),
        (on("forceAdaptiveThinking"), "adaptive-thinking"),
        (api == "anthropic-messages" && on("supportsMidConvoEffort"), "bound-thinking"),
        (on("allowEmptySignature"), "unsigned-thinking"),
        (flag("supportsCacheControlOnTools") == Some(false), "no-tool-cache"),
        (api == "gemini" && id.contains("gemini-2"), "thinking-budget"),
    ];
    all.into_iter().filter_map(|(holds, quirk)| holds.then_some(quirk)).collect()
}
