//! CSV files as spreadsheets save them, and as they can safely open them.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use csv::StringRecord;

use crate::read_file;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down the header may lie, below titles and notes.
const MAX_TITLE_ROWS: usize = 100;

/// One row below the header. Cells are trimmed, and column names are not case-sensitive.
pub struct Row<'a> {
    folder: &'a Path,
    header: &'a [String],
    cells: StringRecord,
}

impl Row<'_> {
    /// `None` if the cell is empty or the table has no such column.
    pub fn get(&self, column: &str) -> Option<&str> {
        let index = self.header.iter().position(|name| name == column)?;
        self.cells.get(index).filter(|cell| !cell.is_empty())
    }

    pub fn require(&self, column: &str) -> anyhow::Result<&str> {
        self.get(column).with_context(|| format!("the {column} is empty"))
    }

    pub fn choice<T: clap::ValueEnum>(&self, column: &str) -> anyhow::Result<Option<T>> {
        let Some(cell) = self.get(column) else { return Ok(None) };
        let choices = T::value_variants().iter().filter_map(T::to_possible_value);
        let choices: Vec<_> = choices.map(|choice| choice.get_name().to_owned()).collect();
        let choice = T::from_str(cell, true).ok().map(Some);
        choice
            .with_context(|| format!("the {column} {cell:?} is not one of {}", choices.join(", ")))
    }

    /// The `path` column, with either kind of slash, from the table's own folder.
    pub fn file(&self) -> anyhow::Result<PathBuf> {
        Ok(self.folder.join(self.require("path")?.replace('\\', "/")))
    }
}

/// Parses each row. The header is the first row that has the `required` columns.
pub fn read<T>(
    path: &Path,
    required: &[&str],
    parse: impl FnMut(&Row) -> anyhow::Result<T>,
) -> anyhow::Result<Vec<T>> {
    let folder = path.parent().unwrap_or(path);
    let rows = read_file(path).and_then(|bytes| parse_rows(&bytes, folder, required, parse));
    rows.with_context(|| path.display().to_string())
}

fn parse_rows<T>(
    bytes: &[u8],
    folder: &Path,
    required: &[&str],
    mut parse: impl FnMut(&Row) -> anyhow::Result<T>,
) -> anyhow::Result<Vec<T>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!malformed, "the file is not UTF-8 text; save it as \"CSV UTF-8\"");
    let found = SEPARATORS.into_iter().find_map(|separator| {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut records = reader.from_reader(text.as_bytes()).into_records();
        let mut candidates =
            records.by_ref().take(MAX_TITLE_ROWS).flatten().map(|row| column_names(&row));
        let header = candidates
            .find(|names| required.iter().all(|&name| names.iter().any(|n| n == name)))?;
        Some((header, records))
    });
    let Some((header, records)) = found else {
        bail!("no header row has the columns {}", required.join(" and "));
    };
    for (index, name) in header.iter().enumerate() {
        ensure!(
            name.is_empty() || !header[..index].contains(name),
            "two columns are called {name}"
        );
    }
    let mut rows = Vec::new();
    for cells in records {
        let cells = cells?;
        if cells.iter().all(str::is_empty) || column_names(&cells) == header {
            continue;
        }
        let start = cells.position().map_or(0, |position| position.byte() as usize);
        let line = || format!("line {}", line_number(&text, start));
        let fits = cells.iter().skip(header.len()).all(str::is_empty);
        ensure!(
            fits,
            "{}: more cells than the header has; quote any that hold a separator",
            line()
        );
        rows.push(parse(&Row { folder, header: &header, cells }).with_context(line)?);
    }
    ensure!(!rows.is_empty(), "no rows follow the header");
    Ok(rows)
}

/// A record's position is where the one before it ended, which may be some line breaks earlier.
fn line_number(text: &str, position: usize) -> usize {
    let start = text.len() - text[position..].trim_start_matches(['\r', '\n']).len();
    1 + text[..start].replace("\r\n", "\n").matches(['\r', '\n']).count()
}

fn column_names(row: &StringRecord) -> Vec<String> {
    row.iter().map(|name| name.trim_matches('"').to_lowercase().replace([' ', '-'], "_")).collect()
}

/// A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text.
pub fn as_text(cell: &str) -> Cow<'_, str> {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{cell}").into()
    } else {
        cell.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(bytes: &[u8]) -> Result<Vec<(PathBuf, String)>, String> {
        let row = |row: &Row| Ok((row.file()?, row.require("display_name")?.to_owned()));
        parse_rows(bytes, Path::new("set"), &["path", "display_name"], row)
            .map_err(|error| format!("{error:#}"))
    }

    #[test]
    fn saved_forms_give_the_rows_of_the_clean_one() {
        let utf_16 = "\u{feff}path\tdisplay_name\r\na/1.png\tZoë\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes);
        let forms: [&[u8]; _] = [
            "path,display_name\na/1.png,Zoë".as_bytes(),
            "\u{feff}sep=;\r\nDisplay Name;PATH;;\r\n Zoë ;a\\1.png;;\r\n;;;\r\n".as_bytes(),
            "Prints, March\n\npath,display_name\n\n\"a/1.png\",Zoë,\npath,display_name\n"
                .as_bytes(),
            &utf_16.collect::<Vec<_>>(),
        ];
        for form in forms {
            assert_eq!(parse(form), Ok(vec![("set/a/1.png".into(), "Zoë".into())]));
        }
    }

    #[test]
    fn a_mutated_table_never_panics() {
        let mut random = fastrand::Rng::with_seed(7);
        let mutated = |_: &usize| {
            let mut table = "é\r\npath;display_name\r\n\"a\";Zoë\r\nb;é\r\n".as_bytes().to_vec();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..table.len());
                table.insert(at, random.choice(*b"\";,\r\n \0\xff").unwrap());
            }
            parse(&table).is_ok()
        };
        assert!((1..1000).contains(&(0..1000).filter(mutated).count()));
    }

    #[test]
    fn a_doubtful_table_is_refused_with_the_cause_and_the_line() {
        let cases: [(&[u8], _); _] = [
            (b"path,display_name\na,Zo\xeb", "not UTF-8"),
            (b"file,name\na,b", "no header row has the columns path and display_name"),
            (b"path,display_name,Path\na,b,c", "two columns are called path"),
            (b"path,display_name\n", "no rows"),
            (b"path,display_name\r\na,b\r\n\r\nc,Doe, Jo", "line 4: more cells"),
            (b"path,display_name\na,", "line 2: the display_name is empty"),
        ];
        for (table, cause) in cases {
            assert!(parse(table).unwrap_err().contains(cause), "{cause}");
        }
    }
}
