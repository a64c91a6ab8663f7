//! The web app that Trunk built, kept inside the binary.

use bytes::Bytes;

/// A debug build reads the folder when it starts.
#[derive(rust_embed::Embed)]
#[folder = "../../dist"]
#[allow_missing = true]
struct Dist;

pub fn web_app() -> Vec<(String, Bytes)> {
    let file = |name: &str| Some((name.to_owned(), Bytes::from_owner(Dist::get(name)?.data)));
    Dist::iter().filter_map(|name| file(&name)).collect()
}
