//! Which files there are, and whose they are.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use hoverprint_template::FingerPosition;

use super::pattern::{self, Pattern};
use crate::names::Names;
use crate::reader::{ImageKind, parse_ppi};
use crate::{output, table};

#[derive(Default)]
pub struct Item {
    pub file: PathBuf,
    /// `None` for a file whose name does not fit the pattern.
    pub subject: Option<String>,
    pub position: Option<String>,
    pub display_name: Option<String>,
    pub consent: Option<String>,
    pub kind: Option<ImageKind>,
    pub ppi: Option<f32>,
}

/// Sorted by subject, then by file. Hidden files and folders are left out.
pub fn read(source: &Path, pattern: Option<&Pattern>) -> anyhow::Result<Vec<Item>> {
    let mut items = if source.is_dir() { folder(source, pattern)? } else { list(source, pattern)? };
    let mut subjects = Names::default();
    for subject in items.iter().filter_map(|item| item.subject.as_ref()) {
        subjects.number(subject).context("two subjects look alike")?;
    }
    items.sort_by(|a, b| (&a.subject, &a.file).cmp(&(&b.subject, &b.file)));
    items.dedup_by(|a, b| (&a.subject, &a.file) == (&b.subject, &b.file));
    Ok(items)
}

fn folder(folder: &Path, pattern: Option<&Pattern>) -> anyhow::Result<Vec<Item>> {
    let pattern =
        pattern.context("say whose each file is, as in --pattern '{subject}_{position}'")?;
    let entries = walkdir::WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    let mut items = Vec::new();
    for entry in entries.filter_entry(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
    {
        let entry = entry?;
        if entry.file_type().is_file() {
            let named = by_name(&pattern::as_text(entry.path().strip_prefix(folder)?), pattern);
            items.push(Item { file: entry.into_path(), ..named });
        }
    }
    ensure!(!items.is_empty(), "{} holds no files", folder.display());
    Ok(items)
}

fn by_name(path: &str, pattern: &Pattern) -> Item {
    let fields = pattern.fields(path);
    let field = |name| Some(fields.as_ref()?.name(name)?.as_str().to_owned());
    Item {
        subject: field("subject"),
        position: field("position"),
        display_name: field("name"),
        ..Item::default()
    }
}

/// A column outranks the pattern.
fn list(path: &Path, pattern: Option<&Pattern>) -> anyhow::Result<Vec<Item>> {
    table::read(path, &["path"], |row| {
        let file = row.file()?;
        let named =
            pattern.map(|pattern| by_name(&pattern::as_text(&file), pattern)).unwrap_or_default();
        let cell = |column| row.get(column).map(str::to_owned);
        let subject = cell("subject").or(cell("identity")).or(named.subject);
        ensure!(subject.is_some() || pattern.is_some(), "there is no subject");
        Ok(Item {
            file,
            subject,
            position: cell("position").or(named.position),
            display_name: cell("display_name").or(named.display_name),
            consent: cell("consent"),
            kind: row.choice("kind")?,
            ppi: row.get("ppi").map(parse_ppi).transpose()?,
        })
    })
}

/// A name such as "right-index" or "Right Index", or a code from 0 to 10.
pub fn parse_position(text: &str) -> anyhow::Result<FingerPosition> {
    let letters = |name: &str| name.to_lowercase().replace([' ', '-', '_'], "");
    let by_name = FingerPosition::ALL
        .into_iter()
        .find(|&position| letters(&output::name(position)) == letters(text));
    let position = by_name.or_else(|| FingerPosition::from_code(text.parse().ok()?));
    position.with_context(|| {
        format!("{text:?} is not a position such as right-index, or a code from 0 to 10")
    })
}
