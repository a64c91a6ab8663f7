//! What is remembered of a subject's accepted captures, to reveal a replay.

use super::{Subject, Tx};
use crate::database::params;
use crate::parameters::REMEMBERED_CAPTURES;
use crate::problem::Result;
use crate::sketch::Sketch;

impl Tx<'_> {
    /// For each capture, oldest first.
    pub fn sketches(&self, subject: &Subject) -> Result<Vec<Vec<Sketch>>> {
        let sql = "SELECT sealed FROM sketches WHERE subject_id = $1 ORDER BY id";
        let rows = self.sql.rows::<(Vec<u8>,)>(sql, params![subject.id])?;
        rows.iter().map(|(sealed,)| subject.key.secret.open_json("sketch", sealed)).collect()
    }

    /// Adds one capture's sketches and forgets the oldest.
    pub fn remember(&self, subject: &Subject, sketches: &[Sketch]) -> Result<()> {
        let sealed = subject.key.secret.seal_json("sketch", &sketches)?;
        let sql = "INSERT INTO sketches VALUES ($1, $2, $3)";
        self.sql.execute(sql, params![self.sql.next("sketches")?, subject.id, sealed])?;
        let sql = "DELETE FROM sketches WHERE subject_id = $1 AND id NOT IN
                   (SELECT id FROM sketches WHERE subject_id = $1 ORDER BY id DESC LIMIT $2)";
        self.sql.execute(sql, params![subject.id, REMEMBERED_CAPTURES])
    }
}
