//! The search indexes, kept current with what any process has enrolled or erased.

use std::collections::HashMap;
use std::sync::{PoisonError, RwLockReadGuard};

use super::Service;
use crate::index::Index;
use crate::parameters::CHANGES_AT_ONCE;
use crate::problem::Result;

#[derive(Default)]
pub struct Indexes {
    /// Of the last change applied.
    pub revision: i64,
    pub by_gallery: HashMap<String, Index>,
}

impl Service {
    /// They hold every change that was committed before the call.
    pub fn indexes(&self) -> Result<RwLockReadGuard<'_, Indexes>> {
        let read = || self.indexes.read().unwrap_or_else(PoisonError::into_inner);
        loop {
            let revision = read().revision;
            let changes = self.store.read(|tx| tx.changes_after(revision, CHANGES_AT_ONCE))?;
            let are_all = changes.len() < CHANGES_AT_ONCE as usize;
            if !changes.is_empty() {
                let indexes = &mut *self.indexes.write().unwrap_or_else(PoisonError::into_inner);
                // Another thread may have applied some meanwhile.
                let applied = indexes.revision;
                for change in changes.into_iter().filter(|change| change.revision > applied) {
                    indexes.revision = change.revision;
                    let index = indexes.by_gallery.entry(change.gallery).or_default();
                    match change.codes {
                        Some(codes) => index.put(change.subject_id, codes),
                        None => index.remove(change.subject_id),
                    }
                }
            }
            if are_all {
                return Ok(read());
            }
        }
    }

    pub fn subject_count(&self, gallery: &str) -> Result<usize> {
        Ok(self.indexes()?.by_gallery.get(gallery).map_or(0, Index::subjects))
    }
}
