//! One error type for all readers. No message quotes a value, since any value may be a secret.

use serde_json::error::Category;

/// Why a piece of evidence cannot be used. The caller adds the file's name.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}{}", .help.as_ref().map(|help| format!("; {help}")).unwrap_or_default())]
pub struct Error {
    /// The cause.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl Error {
    pub(crate) fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), help: None }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Rewords a JSON error in the input's line `line`, since serde quotes the values that it rejects.
    pub(crate) fn json(error: &serde_json::Error, line: usize) -> Self {
        let text = error.to_string();
        let text = text.rsplit_once(" at line ").map_or(text.as_str(), |(text, _)| text);
        let at = |problem: &str| Self::new(format!("line {line}: {problem}"));
        match error.classify() {
            Category::Eof => return at("the JSON is cut short"),
            Category::Syntax | Category::Io => return at(&format!("not valid JSON ({text})")),
            Category::Data => {}
        }
        let (found, expected) = text.rsplit_once(", expected ").unwrap_or((text, ""));
        for (prefix, noun) in [("unknown field `", "key"), ("unknown variant `", "word")] {
            if let Some(word) = found.strip_prefix(prefix).and_then(|word| word.strip_suffix('`')) {
                // Only a near miss is shown: any other word could be a secret from the wrong file.
                let known = expected.split('`').skip(1).step_by(2);
                return match nearest(word, known) {
                    Some(meant) => at(&format!("unknown {noun} {word:?}")).help(format!("did you mean {meant:?}?")),
                    None => at(&format!("unknown {noun}")).help(format!("expected {expected}")),
                };
            }
        }
        if found.starts_with("missing field") || found.starts_with("duplicate field") {
            at(&found.replacen("field", "key", 1))
        } else if found.starts_with("invalid") && !expected.is_empty() {
            at(&format!("expected {expected}"))
        } else {
            at("a value has the wrong form")
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::json(&error, error.line())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}

impl From<planvet_plan::DecodeError> for Error {
    fn from(error: planvet_plan::DecodeError) -> Self {
        Self::new(error)
    }
}

/// The known word that `word` is a misspelling of.
pub(crate) fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let word = Some(word).filter(|word| word.len() <= 32)?.to_lowercase();
    let distances = known.map(|known| (strsim::damerau_levenshtein(&word, known), known));
    distances.filter(|(distance, known)| *distance <= 2.max(known.len() / 3)).min().map(|(_, known)| known)
}
