//! File names that say whose finger they hold, such as `{subject}_{position}`.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use regex_lite::{Captures, Regex};

#[derive(Clone)]
pub struct Pattern(Regex);

impl Pattern {
    pub fn parse(text: &str) -> anyhow::Result<Self> {
        ensure!(text.contains("{subject}"), "the pattern needs {{subject}}");
        let mut expression = String::from("(?i)(?:^|/)");
        for token in Regex::new(r"\{[^}]*\}|.")?.find_iter(text) {
            expression += &match token.as_str() {
                "{subject}" => "(?<subject>[^/]+?)".into(),
                "{name}" => "(?<name>[^/]+?)".into(),
                "{position}" => r"(?<position>\d\d?|unknown|(?:left|right)[ _-]?[a-z]+)".into(),
                "*" => "[^/]*".into(),
                other if other.len() > 1 && other.starts_with('{') => {
                    bail!("{other} is not one of {{subject}}, {{position}} and {{name}}")
                }
                literal => regex_lite::escape(literal),
            };
        }
        // A file's extension need not be spelled out.
        Ok(Self(Regex::new(&(expression + r"(?:\.\w+)?$")).context("a field occurs twice")?))
    }

    /// Matches the end of the path.
    pub fn fields<'a>(&self, path: &'a str) -> Option<Captures<'a>> {
        self.0.captures(path)
    }
}

/// With forward slashes on every system.
pub fn as_text(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_come_from_folders_and_names() {
        let cases = [
            ("{subject}", "old/a.b (1).WSQ", Some(["a.b (1)", ""])),
            ("{subject}_{position}", "van_dam_07.png", Some(["van_dam", "07"])),
            ("{subject}-{position}-*", "p-a-Left-Ring-contact-2.png", Some(["p-a", "Left-Ring"])),
            ("{subject}/{position}.wsq", "2019/e+1/right_index.WSQ", Some(["e+1", "right_index"])),
            ("{subject}_{position}", "notes.txt", None),
        ];
        for (pattern, path, expected) in cases {
            let fields = Pattern::parse(pattern).unwrap().fields(path);
            let found = fields.map(|fields| {
                ["subject", "position"]
                    .map(|name| fields.name(name).map_or("", |field| field.as_str()))
            });
            assert_eq!(found, expected, "{pattern}");
        }
    }

    #[test]
    fn a_wrong_pattern_is_refused() {
        for pattern in ["*", "{subject}_{finger}", "{subject}/{subject}"] {
            assert!(Pattern::parse(pattern).is_err());
        }
    }
}
