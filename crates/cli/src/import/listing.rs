//! Which files there are, and whose they are.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use hoverprint_files::{read_file, table};
use hoverprint_formats::Record;
use hoverprint_template::FingerPosition;
use rayon::prelude::*;

use super::pattern::{self, Pattern};
use crate::names::Names;
use crate::output;
use crate::reader::{ImageKind, parse_ppi};

/// A list's column outranks the pattern, and the pattern outranks the record.
#[derive(clap::Args)]
pub struct Naming {
    /// How a path names its {subject}, {position} and display {name}; * stands for anything
    #[arg(long, value_parser = Pattern::parse)]
    pattern: Option<Pattern>,
    /// Take the subject and display name from ANSI/NIST transactions, where nothing else gives them
    #[arg(long)]
    from_records: bool,
}

impl Naming {
    fn can_name(&self) -> bool {
        self.pattern.is_some() || self.from_records
    }

    /// Why a file has no subject.
    pub fn failure(&self) -> &'static str {
        match self.from_records {
            true => "it is not a readable transaction that names its subject",
            false => "its name does not fit the pattern",
        }
    }

    fn by_name(&self, path: &Path) -> Item {
        let path = pattern::as_text(path);
        let fields = self.pattern.as_ref().and_then(|pattern| pattern.fields(&path));
        let field = |name| Some(fields.as_ref()?.name(name)?.as_str().to_owned());
        Item {
            subject: field("subject"),
            position: field("position"),
            display_name: field("name"),
            ..Item::default()
        }
    }
}

#[derive(Default)]
pub struct Item {
    pub file: PathBuf,
    /// `None` for a file that nothing names.
    pub subject: Option<String>,
    pub position: Option<String>,
    pub display_name: Option<String>,
    pub consent: Option<String>,
    pub kind: Option<ImageKind>,
    pub ppi: Option<f32>,
}

impl Item {
    /// A file that cannot be read is refused later, in its turn.
    fn fill_from_record(&mut self) {
        if let Ok(record) = Record::read(&read_file(&self.file).unwrap_or_default()) {
            self.subject = self.subject.take().or(record.subject);
            self.display_name = self.display_name.take().or(record.name);
        }
    }
}

/// Sorted by subject, then by file. Hidden files and folders are left out.
pub fn read(source: &Path, naming: &Naming) -> anyhow::Result<Vec<Item>> {
    let mut items = if source.is_dir() { folder(source, naming)? } else { list(source, naming)? };
    if naming.from_records {
        items.par_iter_mut().for_each(Item::fill_from_record);
    }
    let mut subjects = Names::default();
    for subject in items.iter().filter_map(|item| item.subject.as_ref()) {
        subjects.number(subject).context("two subjects look alike")?;
    }
    items.sort_by(|a, b| (&a.subject, &a.file).cmp(&(&b.subject, &b.file)));
    items.dedup_by(|a, b| (&a.subject, &a.file) == (&b.subject, &b.file));
    Ok(items)
}

fn folder(folder: &Path, naming: &Naming) -> anyhow::Result<Vec<Item>> {
    ensure!(
        naming.can_name(),
        "say whose each file is, with --from-records or as in --pattern '{{subject}}_{{position}}'"
    );
    let entries = walkdir::WalkDir::new(folder).min_depth(1).follow_links(true).into_iter();
    let mut items = Vec::new();
    for entry in entries.filter_entry(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
    {
        let entry = entry?;
        if entry.file_type().is_file() {
            let named = naming.by_name(entry.path().strip_prefix(folder)?);
            items.push(Item { file: entry.into_path(), ..named });
        }
    }
    ensure!(!items.is_empty(), "{} holds no files", folder.display());
    Ok(items)
}

fn list(path: &Path, naming: &Naming) -> anyhow::Result<Vec<Item>> {
    table::read(path, &["path"], |row| {
        let file = row.file()?;
        let named = naming.by_name(&file);
        let cell = |column| row.get(column).map(str::to_owned);
        let subject = cell("subject").or(cell("identity")).or(named.subject);
        ensure!(subject.is_some() || naming.can_name(), "there is no subject");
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
