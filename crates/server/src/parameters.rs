//! Every limit and default of the service.

const DAY_S: i64 = 86_400;

pub const DEFAULT_GALLERY: &str = "default";
/// Reachable only while the server runs with `--demo`.
pub const DEMO_GALLERY: &str = "demo";

/// The accepted chance of a false match, for one verification or one search.
pub const DEFAULT_ERROR_RATE: f64 = 1e-4;
/// Subjects that the full matcher sees in one search, as in the C2CL paper.
pub const SHORTLIST_LENGTH: usize = 500;
/// Subjects that one search may match in full because no embedding can shortlist them.
pub const MAX_UNLISTED_SUBJECTS: usize = 20_000;
/// Embeddings that one thread scans: 4 MB, enough to outweigh the hand-over.
pub const SCAN_CHUNK: usize = 65_536;
/// Two fingers of one capture that score this are one finger. Ten fingers make 45 pairs, so the
/// default threshold would object to one honest capture in 200.
pub const SAME_FINGER_SCORE: f32 = 60.0;

pub const MAX_TEMPLATES_PER_REQUEST: usize = 30;
pub const MAX_CAPTURES_PER_SUBJECT: usize = 30;
/// Room for ten uncompressed 1,000 ppi prints in base64.
pub const MAX_UPLOAD_BYTES: usize = 48 << 20;
pub const MAX_JSON_BYTES: usize = 128 << 10;
pub const DEFAULT_PAGE: u32 = 100;
pub const MAX_PAGE: u32 = 1000;

pub const SESSION_TRIES: u8 = 3;
pub const MAX_SESSION_CAPTURES: u8 = 3;
pub const DEFAULT_SESSION_TTL_S: u32 = 300;
pub const MAX_SESSION_TTL_S: u32 = 3600;
/// How long an expired session waits for its backend.
pub const REDEEM_GRACE_S: i64 = 600;
/// How long a kiosk that lost an answer may send the same capture again.
pub const KIOSK_RESEND_S: i64 = 30;

pub const SUBJECT_FAILURES: u32 = 5;
pub const BACKEND_FAILURE_BUDGET: u32 = 1000;
pub const KIOSK_FAILURE_BUDGET: u32 = 100;
/// Failures are counted over this time, and a throttle lasts as long.
pub const THROTTLE_S: i64 = 900;

/// Descriptors kept of a finger to recognise a copy of it.
pub const SKETCH_DESCRIPTORS: usize = 32;
/// A descriptor within this many bits of a sketched one counts as copied.
pub const COPIED_BITS: u32 = 2;
/// A finger is a copy if it lacks at most this many of a sketch's descriptors.
pub const COPY_MISSES: usize = 8;
/// Accepted captures that a subject's replay check remembers.
pub const REMEMBERED_CAPTURES: u32 = 100;

pub const DEFAULT_RETENTION_DAYS: u16 = 1095;
pub const DEMO_RETENTION_DAYS: u16 = 30;
pub const EVENT_RETENTION_S: i64 = 30 * DAY_S;
pub const AUDIT_RETENTION_S: i64 = 1095 * DAY_S;
pub const HOUSEKEEPING_S: u64 = 60;
/// Rows that one transaction of housekeeping or key rotation changes.
pub const BATCH_ROWS: u32 = 1000;

pub const REQUEST_TIMEOUT_S: u64 = 60;
pub const MAX_EVENT_WAIT_S: u8 = 30;
pub const SHUTDOWN_GRACE_S: u64 = 20;

pub fn days_in_s(days: u16) -> i64 {
    i64::from(days) * DAY_S
}
