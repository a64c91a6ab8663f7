//! A session's passage from a laptop to a phone, with no I/O.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::problem::{Code, Result};
use crate::secret::{random_bytes, random_id};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Waiting,
    Claimed,
    Confirmed,
}

#[derive(Serialize, Deserialize)]
pub struct Handoff {
    /// The code and the phone's token are derived from it.
    pub nonce: String,
    pub site: Option<String>,
    pub stage: Stage,
    /// The digits that both screens show.
    pub confirmation: Option<String>,
}

impl Handoff {
    pub fn new(site: Option<String>) -> Self {
        Self { nonce: random_id(), site, stage: Stage::Waiting, confirmation: None }
    }

    pub fn claim(&mut self) -> Result<()> {
        let rule = "this code has been used; ask the other screen for a new one";
        Code::HandoffClaimed.unless(self.stage == Stage::Waiting, rule)?;
        self.confirmation = Some(format!("{:04}", u32::from_le_bytes(random_bytes()) % 10_000));
        self.stage = Stage::Claimed;
        Ok(())
    }

    pub fn confirm(&mut self, digits: &str) -> Result<()> {
        let is_shown = self.confirmation.as_deref() == Some(digits);
        Code::WrongConfirmation.unless(is_shown, "the phone does not show those digits")?;
        self.stage = Stage::Confirmed;
        Ok(())
    }

    pub fn require_confirmed(&self) -> Result<()> {
        let rule = "the other screen has not confirmed this phone yet";
        Code::HandoffUnconfirmed.unless(self.stage == Stage::Confirmed, rule)
    }
}

pub fn missing() -> crate::Problem {
    Code::HandoffNotFound.because("there is no such hand-off; ask for a new code")
}
