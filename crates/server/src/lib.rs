//! The gallery store and the HTTP API.
