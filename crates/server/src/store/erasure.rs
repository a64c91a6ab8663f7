//! Erasure and revocation, and the log that makes both outlast a restore.
//!
//! The log is a header, then one random ID a line. A line is on the disk before its transaction
//! commits. Each has a line break on both sides, so that a torn one cannot spoil the next, and
//! the logs of several servers can be joined with `cat`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};

use super::{Store, Subject, Tx};
use crate::database::params;
use crate::problem::{Code, Problem, Result};

impl Store {
    fn append_to_erasure_log(&self, text: &str) -> Result<()> {
        let mut file = File::options().append(true).open(&self.erasure_log)?;
        file.write_all(text.as_bytes())?;
        Ok(file.sync_data()?)
    }
}

impl Tx<'_> {
    pub(super) fn open_erasure_log(&self) -> Result<()> {
        let (store, path) = (self.store, self.store.erasure_log.display());
        let header = format!("hoverprint erasure log {}", store.lookup_key.id());
        let file = File::options().create(true).append(true).read(true).open(&store.erasure_log);
        let file = file.map_err(|error| Problem::internal(format!("{path}: {error}")))?;
        match BufReader::new(file).lines().next().transpose()? {
            None => store.append_to_erasure_log(&format!("{header}\n")),
            Some(line) => Code::Internal
                .unless(line == header, format!("{path} is not this database's erasure log")),
        }
    }

    pub fn erase(&self, subjects: &[Subject]) -> Result<()> {
        subjects.iter().try_for_each(|subject| self.delete_subject(subject))?;
        let lines = subjects.iter().map(|subject| format!("\n{}\n", subject.erasure_id));
        self.store.append_to_erasure_log(&lines.collect::<String>())
    }

    /// Returns whether there is such a key.
    pub fn revoke_api_key(&self, id: &str) -> Result<bool> {
        let exists = self.mark_revoked(id)?;
        if exists {
            self.store.append_to_erasure_log(&format!("\n{id}\n"))?;
        }
        Ok(exists)
    }

    /// Undoes what a backup would revive: sessions, pairing codes, erased subjects and revoked keys.
    pub fn catch_up_after_restore(&self) -> Result<()> {
        self.delete_sessions_where("TRUE", params![])?;
        self.revoke_unpaired_keys()?;
        self.skip_used_event_ids()?;
        for id in fs::read_to_string(&self.store.erasure_log)?.split_whitespace() {
            self.mark_revoked(id)?;
            for subject in self.subjects_where("erasure_id = $1", params![id])? {
                self.delete_subject(&subject)?;
            }
        }
        Ok(())
    }

    fn delete_subject(&self, subject: &Subject) -> Result<()> {
        self.sql.execute("DELETE FROM subjects WHERE id = $1", params![subject.id])?;
        self.publish_erasure(subject)?;
        self.clear_failures(&subject.pseudonym)?;
        self.shred(subject.key.slot)
    }
}
