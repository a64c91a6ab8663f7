//! The real server, in a process of its own, used over HTTP and from the command line.
#![cfg(unix)]

mod bad_input;
mod browsers;
mod credentials;
mod database;
mod decisions;
mod durability;
mod enrolment;
mod fingers;
mod handoff;
mod images;
mod kiosk;
mod models;
mod operations;
mod privacy;
mod processes;
mod released;
mod search;
mod server;
mod sessions;
