//! Reads users' files, within a limit, and their tables.

pub mod table;

use std::io::Read;
use std::path::Path;

use anyhow::ensure;

/// An uncompressed 50 MP photo of 16 bits a channel has 300 MB.
const MAX_FILE_BYTES: u64 = 512 << 20;

pub fn read_file(path: &Path) -> anyhow::Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    let too_large = || format!("the file is larger than the limit of {} MB", MAX_FILE_BYTES >> 20);
    let stated = file.metadata()?.len();
    ensure!(stated <= MAX_FILE_BYTES, too_large());
    // A pipe states no length.
    let mut bytes = Vec::with_capacity(stated as usize);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_FILE_BYTES, too_large());
    Ok(bytes)
}
