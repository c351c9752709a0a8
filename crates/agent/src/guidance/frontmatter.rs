//! The YAML at the top of a skill, a template or a role.

use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct SkillFields {
    pub(super) name: Option<String>,
    pub(super) description: Option<String>,
    pub(super) disable_model_invocation: bool,
    #[serde(skip)]
    pub(super) argument_hint: Option<String>,
}

/// The fields and the body; or a line number and what is wrong there.
pub(super) fn split(text: &str) -> Result<(SkillFields, &str), (u32, String)> {
    let fix = "Put a value that holds `: ` or starts with a bracket in quotes.";
    let (fields, hint, body) = parts(text, fix)?;
    Ok((SkillFields { argument_hint: hint, ..fields }, body))
}

/// As `split`, for any type of fields. `fix` follows the parser's message in an error.
pub(super) fn split_as<'a, T: DeserializeOwned + Default>(
    text: &'a str,
    fix: &str,
) -> Result<(T, &'a str), (u32, String)> {
    parts(text, fix).map(|(fields, _, body)| (fields, body))
}

fn parts<'a, T: DeserializeOwned + Default>(
    text: &'a str,
    fix: &str,
) -> Result<(T, Option<String>, &'a str), (u32, String)> {
    let Some(model::Frontmatter { yaml: lines, body }) = model::Frontmatter::find(text) else {
        return Ok((T::default(), None, text.trim()));
    };
    let opened_at = text[..lines.start].lines().count() as u32;
    let Some(body) = body else {
        let message = "The frontmatter never ends. Close it with a line of `---`.";
        return Err((opened_at, message.to_owned()));
    };
    let (mut yaml, mut hint) = (String::new(), None);
    for line in text[lines].split_inclusive('\n') {
        // People write hints such as `[number] [priority]`, which is not YAML.
        match line.strip_prefix("argument-hint:") {
            Some(value) => {
                hint = Some(value.trim().trim_matches(['"', '\'']).to_owned());
                yaml.push('\n');
            }
            None => yaml.push_str(line),
        }
    }
    let fields = parse(&yaml, fix).map_err(|(line, why)| (opened_at + line, why))?;
    Ok((fields, hint, text[body..].trim()))
}

fn parse<T: DeserializeOwned + Default>(yaml: &str, fix: &str) -> Result<T, (u32, String)> {
    let fields: Option<T> = serde_saphyr::from_str(yaml).map_err(|why| {
        let line = why.location().map_or(1, |location| location.line() as u32);
        let cause = why.without_snippet().to_string();
        // Its own position counts from the start of the YAML, not of the file.
        let cause = cause.split(" at line ").next().unwrap_or(&cause);
        (line, format!("The frontmatter is not valid YAML: {cause}. {fix}"))
    })?;
    Ok(fields.unwrap_or_default())
}
