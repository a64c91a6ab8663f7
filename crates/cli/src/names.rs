use std::collections::HashMap;

use anyhow::ensure;

/// Numbers the names of people or fingers from zero, in order of appearance.
#[derive(Default)]
pub struct Names(HashMap<String, (usize, String)>);

impl Names {
    /// Two spellings that look alike may or may not be one name, so they are an error.
    pub fn number(&mut self, spelling: &str) -> anyhow::Result<usize> {
        let words = spelling.split(|letter: char| letter.is_whitespace() || letter.is_control());
        let plain =
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").to_lowercase();
        let next = (self.0.len(), spelling.to_owned());
        let (number, first) = self.0.entry(plain).or_insert(next);
        ensure!(first == spelling, "{first:?} and {spelling:?} differ only in case or spacing");
        Ok(*number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_look_alike_are_refused() {
        let mut names = Names::default();
        assert_eq!(["ab 1", "ab1", "ab 1"].map(|name| names.number(name).unwrap()), [0, 1, 0]);
        for lookalike in ["AB 1", "ab\u{a0}1", "ab  1", "ab 1\0"] {
            assert!(names.number(lookalike).is_err());
        }
    }
}
