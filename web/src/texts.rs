//! Every sentence of the capture screen, by key.

use std::collections::BTreeMap;

use hoverprint_capture::Problem;

pub const LANGUAGES: [(&str, &str, &str); 3] = [
    ("en", "English", include_str!("../texts/en.json")),
    ("es", "Español", include_str!("../texts/es.json")),
    ("ar", "العربية", include_str!("../texts/ar.json")),
];

#[derive(Clone)]
pub struct Texts {
    pub language: &'static str,
    entries: BTreeMap<String, String>,
}

impl Texts {
    /// `tag` is a BCP 47 tag such as `es-MX`. A language that we lack gives English.
    pub fn new(tag: &str, replacements: BTreeMap<String, String>) -> Self {
        let primary = tag.split('-').next().unwrap_or_default();
        let known = LANGUAGES.iter().find(|(code, ..)| code.eq_ignore_ascii_case(primary));
        let (language, _, json) = known.unwrap_or(&LANGUAGES[0]);
        let mut entries: BTreeMap<_, _> = serde_json::from_str(json).expect("tested");
        entries.extend(replacements);
        Self { language, entries }
    }

    pub fn get(&self, key: &str) -> String {
        self.entries.get(key).cloned().unwrap_or_default()
    }

    /// Fills the text's `{name}` gaps.
    pub fn fill(&self, key: &str, gaps: &[(&str, &str)]) -> String {
        let fill = |text: String, (name, value): &(&str, &str)| {
            text.replace(&format!("{{{name}}}"), value)
        };
        gaps.iter().fold(self.get(key), fill)
    }

    pub fn instruction(&self, code: &str) -> String {
        self.get(&format!("instruction.{code}"))
    }

    /// What went wrong and what to do about it.
    pub fn remedy(&self, problem: &Problem) -> String {
        let key = format!("problem.{}", problem.code);
        if problem.code == "timeout" {
            self.fill(&key, &[("advice", &self.instruction(&problem.detail))])
        } else if self.entries.contains_key(&key) {
            self.get(&key)
        } else {
            self.get("problem.other")
        }
    }
}
