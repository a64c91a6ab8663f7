//! Notices that the server has a newer build, or other models, than this page.

use std::cell::{Cell, OnceCell};

use gloo_net::http::Request;

#[derive(Default)]
pub struct Updates {
    first_seen: OnceCell<(String, u32)>,
    is_due: Cell<bool>,
}

impl Updates {
    /// A build writes the hash of its files into `version.txt`.
    pub async fn check(&self, endpoint: &str, descriptor_space: u32) -> Option<()> {
        let response = Request::get(&format!("{endpoint}version.txt")).send().await.ok()?;
        let seen = (Some(response).filter(|r| r.ok())?.text().await.ok()?, descriptor_space);
        self.is_due.set(*self.first_seen.get_or_init(|| seen.clone()) != seen);
        Some(())
    }

    pub fn is_due(&self) -> bool {
        self.is_due.get()
    }
}
