//! Every limit and default of the service.

const DAY_S: i64 = 86_400;

pub const DEFAULT_GALLERY: &str = "default";
/// Reachable only while the server runs with `--demo`.
pub const DEMO_GALLERY: &str = "demo";

/// The accepted chance of a false match, for one verification or one search.
pub const DEFAULT_ERROR_RATE: f64 = 1e-4;
/// Subjects that the full matcher sees in one search, as in the C2CL paper.
pub const SHORTLIST_LENGTH: usize = 500;
/// Shortlisted subjects that one query fetches.
pub const FETCHED_AT_ONCE: usize = 25;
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
/// How long a kiosk's pairing code lasts.
pub const PAIRING_S: i64 = DAY_S;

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
/// Subjects that one transaction of a copy holds in memory.
pub const COPIED_AT_ONCE: u32 = 200;
/// Changes that one query fetches for the index, and the fewest that are worth a thread.
pub const CHANGES_AT_ONCE: u32 = 4096;
pub const PARALLEL_DECRYPTIONS: usize = 128;
/// Every running server has long since dropped an erased subject from its index.
pub const ERASURE_NOTICE_S: i64 = DAY_S;

/// How long a writer waits for those of other processes.
pub const LOCK_WAIT_S: u64 = 10;
pub const HANDSHAKE_S: u64 = 10;
/// How soon a follower of the feed notices an event of another process.
pub const EVENT_POLL_MS: u64 = 250;
pub const REQUEST_TIMEOUT_S: u64 = 60;
pub const MAX_EVENT_WAIT_S: u8 = 30;
pub const SHUTDOWN_GRACE_S: u64 = 20;

pub fn days_in_s(days: u16) -> i64 {
    i64::from(days) * DAY_S
}

/// The shortlist code of minutiae. Angles are in turns, unless they are in 256ths of one.
pub mod stars {
    /// Each takes 11 bytes of memory.
    pub const KEPT_MINUTIAE: usize = 36;
    pub const NEIGHBOURS: usize = 4;
    /// A probe keeps more of both, since the two prints do not show the same ones. At most 64.
    pub const PROBE_MINUTIAE: usize = 50;
    pub const PROBE_NEIGHBOURS: usize = 10;
    /// A step of confidence outweighs this distance from the middle, in choosing whom to keep.
    pub const CONFIDENCE_WORTH_PX: f32 = 15.0;
    /// A nearer neighbour has no steady bearing; farther ones share the last ring.
    pub const NEAREST_PX: f32 = 8.0;
    pub const FARTHEST_PX: f32 = 100.0;

    /// How far a neighbour strays between two prints. Records from scanners are not scaled to
    /// their ridges, as photos are.
    pub const PLACE_SLACK_PX: f32 = 2.0;
    pub const SCALE_SLACK: f32 = 0.18;
    pub const BEARING_SLACK: f32 = 0.008;
    pub const DIRECTION_SLACK: f32 = 0.035;
    /// Between two prints, in 256ths.
    pub const MAX_TURN: i8 = 32;

    /// Two pairs of mates agree if they turn alike and either predicts the other this nearly.
    pub const MIN_AGREEING_COS: f32 = 0.96;
    pub const AGREEING_PX: f32 = 6.0;
    pub const AGREEING_SHARE: f32 = 0.27;
    /// Bounds the time that a crafted probe takes.
    pub const MAX_MATES: usize = 128;
    /// A score is divided by this plus the number of stars.
    pub const CHANCE_STARS: u32 = 40;
}
