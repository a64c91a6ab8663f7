use super::Tx;
use crate::database::params;
use crate::problem::Result;

pub struct Gallery {
    pub name: String,
    pub retention_days: u16,
}

fn parse((name, retention_days): (String, u16)) -> Gallery {
    Gallery { name, retention_days }
}

impl Tx<'_> {
    pub fn gallery(&self, name: &str) -> Result<Option<Gallery>> {
        Ok(self.sql.row("SELECT * FROM galleries WHERE name = $1", params![name])?.map(parse))
    }

    pub fn galleries(&self) -> Result<Vec<Gallery>> {
        let rows = self.sql.rows("SELECT * FROM galleries ORDER BY name", params![])?;
        Ok(rows.into_iter().map(parse).collect())
    }

    pub fn put_gallery(&self, name: &str, retention_days: u16) -> Result<()> {
        let sql = "INSERT INTO galleries VALUES ($1, $2)
                   ON CONFLICT (name) DO UPDATE SET retention_days = $2";
        self.sql.execute(sql, params![name, retention_days])
    }

    /// Leaves an existing gallery as it is.
    pub fn ensure_gallery(&self, name: &str, retention_days: u16) -> Result<()> {
        let sql = "INSERT INTO galleries VALUES ($1, $2) ON CONFLICT DO NOTHING";
        self.sql.execute(sql, params![name, retention_days])
    }
}
