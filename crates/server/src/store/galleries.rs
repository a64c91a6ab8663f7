use rusqlite::{Row, params};

use super::Tx;
use crate::problem::Result;

pub struct Gallery {
    pub name: String,
    pub retention_days: u16,
}

fn parse(row: &Row) -> Result<Gallery> {
    Ok(Gallery { name: row.get("name")?, retention_days: row.get("retention_days")? })
}

impl Tx<'_> {
    pub fn gallery(&self, name: &str) -> Result<Option<Gallery>> {
        self.row("SELECT * FROM galleries WHERE name = $1", [name], parse)
    }

    pub fn galleries(&self) -> Result<Vec<Gallery>> {
        self.rows("SELECT * FROM galleries ORDER BY name", [], parse)
    }

    pub fn put_gallery(&self, name: &str, retention_days: u16) -> Result<()> {
        let sql = "INSERT INTO galleries (name, retention_days) VALUES ($1, $2)
                   ON CONFLICT (name) DO UPDATE SET retention_days = $2";
        self.execute(sql, params![name, retention_days]).map(drop)
    }

    /// Leaves an existing gallery as it is.
    pub fn ensure_gallery(&self, name: &str, retention_days: u16) -> Result<()> {
        match self.gallery(name)? {
            Some(_) => Ok(()),
            None => self.put_gallery(name, retention_days),
        }
    }
}
