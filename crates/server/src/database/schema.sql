-- Times are Unix seconds. A "sealed" column is encrypted with the data key in its row's slot.
-- A pseudonym is a keyed hash of a gallery's name and a subject's ID.

CREATE TABLE data_keys (slot INTEGER PRIMARY KEY, master_id TEXT NOT NULL, wrapped BLOB NOT NULL);
CREATE TABLE free_slots (slot INTEGER PRIMARY KEY REFERENCES data_keys);

CREATE TABLE galleries (name TEXT PRIMARY KEY, retention_days INTEGER NOT NULL);

-- Until a kiosk pairs, it has a pair_by, and the digest is that of its pairing code.
CREATE TABLE api_keys (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    scope TEXT NOT NULL,
    gallery TEXT REFERENCES galleries,
    failure_budget INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    pair_by INTEGER,
    seen_at INTEGER,
    status TEXT,
    revoked_at INTEGER
);

CREATE TABLE subjects (
    id INTEGER PRIMARY KEY,
    erasure_id TEXT NOT NULL UNIQUE,
    gallery TEXT NOT NULL REFERENCES galleries,
    pseudonym TEXT NOT NULL UNIQUE,
    slot INTEGER NOT NULL REFERENCES data_keys,
    expires_at INTEGER NOT NULL,
    sealed_profile BLOB NOT NULL,
    sealed_captures BLOB NOT NULL
);
CREATE INDEX subjects_by_gallery ON subjects (gallery, id);
CREATE INDEX subjects_by_expiry ON subjects (expires_at);

-- Each subject's latest change, which every process applies to its search index in order.
-- An erasure leaves a row with no slot and no codes, for a day.
CREATE TABLE codes (
    revision INTEGER PRIMARY KEY,
    subject_id INTEGER NOT NULL UNIQUE,
    gallery TEXT NOT NULL,
    slot INTEGER,
    erased_at INTEGER,
    sealed BLOB
);
CREATE INDEX codes_by_erasure ON codes (erased_at) WHERE erased_at IS NOT NULL;

CREATE TABLE sketches (
    id INTEGER PRIMARY KEY,
    subject_id INTEGER NOT NULL REFERENCES subjects ON DELETE CASCADE,
    sealed BLOB NOT NULL
);
CREATE INDEX sketches_by_subject ON sketches (subject_id);

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    transaction_digest TEXT NOT NULL UNIQUE,
    pseudonym TEXT,
    slot INTEGER NOT NULL REFERENCES data_keys,
    expires_at INTEGER NOT NULL,
    version INTEGER NOT NULL,
    sealed BLOB NOT NULL
);
CREATE INDEX sessions_by_subject ON sessions (pseudonym);

-- The holder is a subject's pseudonym or a key's ID.
CREATE TABLE failures (holder TEXT PRIMARY KEY, count INTEGER NOT NULL, ends_at INTEGER NOT NULL);

CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    gallery TEXT NOT NULL,
    kiosk TEXT NOT NULL,
    subject_id INTEGER NOT NULL REFERENCES subjects ON DELETE CASCADE,
    capture_digest TEXT NOT NULL
);
CREATE INDEX events_by_gallery ON events (gallery, id);
CREATE INDEX events_by_subject ON events (subject_id);
CREATE INDEX events_by_time ON events (at);

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    outcome TEXT NOT NULL,
    gallery TEXT,
    pseudonym TEXT
);
CREATE INDEX audit_by_time ON audit (at);
CREATE INDEX audit_by_gallery ON audit (gallery, id);
CREATE INDEX audit_by_subject ON audit (pseudonym, id);
