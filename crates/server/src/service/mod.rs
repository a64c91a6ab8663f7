//! What the server does, apart from HTTP. Every call blocks.

mod attempt;
mod capture;
mod enrol;
mod fleet;
mod indexes;
mod kiosk;
mod scan;
mod sessions;
mod subjects;
mod tokens;

use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

pub use enrol::{EnrolOptions, Enrolled, IfExists};
pub use fleet::KioskRecord;
pub use scan::Image;
pub use sessions::Redemption;
pub use subjects::SubjectRecord;

use crate::data::DataArguments;
use crate::metrics::Metrics;
use crate::models::Models;
use crate::parameters::{
    DEFAULT_GALLERY, DEFAULT_RETENTION_DAYS, DEMO_GALLERY, DEMO_RETENTION_DAYS, REDEEM_GRACE_S,
};
use crate::problem::{Code, Result};
use crate::store::{Action, ApiKey, Gallery, Store};
use crate::values::Time;

pub struct Service {
    pub store: Store,
    pub metrics: Metrics,
    pub models: Models,
    pub is_demo: bool,
    indexes: RwLock<indexes::Indexes>,
    /// One of these is held while a capture is matched, so that a session's captures queue here
    /// and do not spoil each other's version.
    session_locks: [Mutex<()>; 256],
    session_hasher: RandomState,
}

/// A key at work in a gallery that it may reach.
pub struct Access<'a> {
    service: &'a Service,
    key: &'a ApiKey,
    actor: String,
    pub gallery: Gallery,
}

impl Service {
    pub fn open(data: &DataArguments, models: Models, is_demo: bool) -> anyhow::Result<Self> {
        let store = data.open_or_create()?;
        store.write(|tx| {
            if is_demo {
                tx.ensure_gallery(DEMO_GALLERY, DEMO_RETENTION_DAYS)?;
            }
            tx.ensure_gallery(DEFAULT_GALLERY, DEFAULT_RETENTION_DAYS)
        })?;
        Ok(Self::new(store, models, is_demo))
    }

    pub fn new(store: Store, models: Models, is_demo: bool) -> Self {
        Self {
            store,
            metrics: Metrics::default(),
            models,
            is_demo,
            indexes: RwLock::default(),
            session_locks: std::array::from_fn(|_| Mutex::default()),
            session_hasher: RandomState::new(),
        }
    }

    /// With no name, the key's own gallery or the default one.
    pub fn access<'a>(&'a self, key: &'a ApiKey, gallery: Option<&str>) -> Result<Access<'a>> {
        let name = gallery.or(key.gallery.as_deref()).unwrap_or(DEFAULT_GALLERY);
        require_reach(key, name)?;
        let gallery = self.store.read(|tx| tx.gallery(name))?.filter(|found| self.shows(found));
        let gallery = gallery
            .ok_or_else(|| Code::GalleryNotFound.because(format!("there is no gallery {name}")))?;
        Ok(Access { service: self, key, actor: key.actor(), gallery })
    }

    pub fn galleries(&self, key: &ApiKey) -> Result<Vec<Gallery>> {
        let mut galleries = self.store.read(|tx| tx.galleries())?;
        galleries
            .retain(|gallery| self.shows(gallery) && require_reach(key, &gallery.name).is_ok());
        Ok(galleries)
    }

    pub fn put_gallery(&self, key: &ApiKey, name: &str, retention_days: u16) -> Result<Gallery> {
        require_reach(key, name)?;
        Code::WrongScope.unless(name != DEMO_GALLERY, "that name is kept for the demo")?;
        Code::InvalidRequest.unless(retention_days > 0, "retention_days is at least 1")?;
        self.store.write(|tx| {
            tx.put_gallery(name, retention_days)?;
            let actor = &key.actor();
            tx.audit(
                Action { actor, name: "put-gallery", gallery: Some(name), pseudonym: None },
                "done",
            )
        })?;
        Ok(Gallery { name: name.to_owned(), retention_days })
    }

    /// Erases whatever has outlived its retention.
    pub fn keep_house(&self) -> Result<()> {
        while self.erase_some_expired()? {}
        self.store.write(|tx| {
            tx.delete_sessions_expired_by(Time::now().plus_s(-REDEEM_GRACE_S))?;
            tx.delete_old_failures()?;
            tx.delete_old_events()?;
            tx.delete_old_erasure_notices()?;
            tx.delete_old_audit()
        })?;
        self.forget_erased()
    }

    /// Drops what erasures have left in the index and in the database's log.
    fn forget_erased(&self) -> Result<()> {
        drop(self.indexes()?);
        self.store.database.scrub()
    }

    fn shows(&self, gallery: &Gallery) -> bool {
        self.is_demo || gallery.name != DEMO_GALLERY
    }

    fn hold_session(&self, id: &str) -> MutexGuard<'_, ()> {
        let place = self.session_hasher.hash_one(id) as usize % self.session_locks.len();
        self.session_locks[place].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn require_reach(key: &ApiKey, gallery: &str) -> Result<()> {
    let reaches = key.gallery.as_ref().is_none_or(|own| own == gallery);
    Code::WrongScope.unless(reaches, format_args!("this key does not reach the gallery {gallery}"))
}

impl Access<'_> {
    fn store(&self) -> &Store {
        &self.service.store
    }

    fn pseudonym(&self, subject: &str) -> String {
        self.store().pseudonym(&self.gallery.name, subject)
    }

    fn action<'b>(&'b self, name: &'b str, pseudonym: Option<&'b str>) -> Action<'b> {
        Action { actor: &self.actor, name, gallery: Some(&self.gallery.name), pseudonym }
    }
}
