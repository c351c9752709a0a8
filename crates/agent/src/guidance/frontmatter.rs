//! The YAML at the top of a skill, a template or a role.

use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct Frontmatter {
    pub(super) name: Option<String>,
    pub(super) description: Option<String>,
    pub(super) disable_model_invocation: bool,
    #[serde(skip)]
    pub(super) argument_hint: Option<String>,
}

/// The fields and the body; or a line number and what is wrong there.
pub(super) fn split(text: &str) -> Result<(Frontmatter, &str), (u32, String)> {
    let mend = "Put a value that holds `: ` or starts with a bracket in quotes.";
    let (fields, hint, body) = parts(text, mend)?;
    Ok((Frontmatter { argument_hint: hint, ..fields }, body))
}

/// `mend` follows what the parser says of a fault.
pub(super) fn split_as<'a, T: DeserializeOwned + Default>(
    text: &'a str,
    mend: &str,
) -> Result<(T, &'a str), (u32, String)> {
    parts(text, mend).map(|(fields, _, body)| (fields, body))
}

fn parts<'a, T: DeserializeOwned + Default>(
    text: &'a str,
    mend: &str,
) -> Result<(T, Option<String>, &'a str), (u32, String)> {
    let mut lines = text.split_inclusive('\n');
    let Some(opening) = lines.find(|line| !line.trim().is_empty()).filter(|it| it.trim() == "---")
    else {
        return Ok((T::default(), None, text.trim()));
    };
    let start = text.find(opening).unwrap_or(0) + opening.len();
    let opened_at = text[..start].lines().count() as u32;
    let (mut yaml, mut end, mut hint) = (String::new(), start, None);
    for line in lines {
        end += line.len();
        if line.trim_end() == "---" {
            let fields = parse(&yaml, mend).map_err(|(line, why)| (opened_at + line, why))?;
            return Ok((fields, hint, text[end..].trim()));
        }
        // People write hints such as `[number] [priority]`, which is not YAML.
        match line.strip_prefix("argument-hint:") {
            Some(value) => {
                hint = Some(value.trim().trim_matches(['"', '\'']).to_owned());
                yaml.push('\n');
            }
            None => yaml.push_str(line),
        }
    }
    Err((opened_at, "The frontmatter never ends. Close it with a line of `---`.".to_owned()))
}

fn parse<T: DeserializeOwned + Default>(yaml: &str, mend: &str) -> Result<T, (u32, String)> {
    let fields: Option<T> = serde_saphyr::from_str(yaml).map_err(|why| {
        let line = why.location().map_or(1, |location| location.line() as u32);
        let cause = why.without_snippet().to_string();
        // Its own position counts from the start of the YAML, not of the file.
        let cause = cause.split(" at line ").next().unwrap_or(&cause);
        (line, format!("The frontmatter is not valid YAML: {cause}. {mend}"))
    })?;
    Ok(fields.unwrap_or_default())
}
