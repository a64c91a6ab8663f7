use hoverprint_template::Kind;

use super::Access;
use crate::evidence::into_probes;
use crate::problem::Result;
use crate::session::decode_capture;
use crate::store::Subject;
use crate::values::ErrorRate;

impl Access<'_> {
    /// Identifies a kiosk's capture, and adds a recognition to the feed.
    pub fn greet(&self, bytes: &[u8]) -> Result<Option<Subject>> {
        let capture = decode_capture(bytes, Kind::Photo, self.service.models.space())?;
        let digest = self.store().digest(&["capture", &self.key.id, &blake3::hash(bytes).to_hex()]);
        if let Some(subject) = self.store().read(|tx| tx.just_recognised(&digest))? {
            return Ok(Some(subject));
        }
        let probes = into_probes(vec![capture]);
        let attempt = self.attempt(None, &probes, &[], ErrorRate::default())?;
        self.store().write(|tx| {
            let (_, subject) = self.settle(tx, &attempt, probes.first())?;
            if let Some(subject) = &subject {
                tx.add_event(&self.key.name, subject, &digest)?;
            }
            Ok(subject)
        })
    }
}
