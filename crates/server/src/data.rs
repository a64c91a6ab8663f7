//! The data folder: its database, its lock and its master keys.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::secret::Secret;
use crate::store::Store;

#[derive(clap::Args, Clone)]
pub struct DataArguments {
    /// The folder that holds the galleries
    #[arg(long, value_name = "DIR", global = true, env = "HOVERPRINT_DATA")]
    #[arg(default_value = "hoverprint-data")]
    pub data: PathBuf,
    /// The key that encrypts them; keep it apart from the data [default: DIR/master.key]
    #[arg(long, value_name = "FILE", global = true, env = "HOVERPRINT_KEY_FILE")]
    pub key_file: Option<PathBuf>,
    /// The list of what a restore must not bring back [default: DIR/erasures.log]
    #[arg(long, value_name = "FILE", global = true, env = "HOVERPRINT_ERASURE_LOG")]
    pub erasure_log: Option<PathBuf>,
}

impl DataArguments {
    pub(crate) fn database(&self) -> PathBuf {
        self.data.join("hoverprint.db")
    }

    pub(crate) fn key_path(&self) -> PathBuf {
        self.key_file.clone().unwrap_or_else(|| self.data.join("master.key"))
    }

    pub(crate) fn erasure_log_path(&self) -> PathBuf {
        self.erasure_log.clone().unwrap_or_else(|| self.data.join("erasures.log"))
    }

    /// Creates the folder and holds it until the result is dropped. The search index lives in
    /// memory, so only one process at a time may change the subjects.
    pub(crate) fn lock(&self) -> Result<File> {
        let folder = self.data.display();
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let lock = builder.recursive(true).create(&self.data);
        let lock = lock.and_then(|()| File::create(self.data.join("lock")));
        let lock = lock.with_context(|| format!("cannot write to {folder}"))?;
        lock.try_lock().with_context(|| format!("a server or an import is using {folder}"))?;
        Ok(lock)
    }

    /// The current key comes first. A second one is left only by an interrupted rotation.
    pub(crate) fn read_master_keys(&self) -> Result<Vec<Secret>> {
        let path = self.key_path();
        let text = fs::read_to_string(&path).with_context(|| {
            format!("cannot read the key {}; name its file with --key-file", path.display())
        })?;
        let keys: Option<Vec<_>> = text.split_whitespace().map(Secret::from_hex).collect();
        keys.filter(|keys| !keys.is_empty())
            .with_context(|| format!("{} is not a key: expected 64 hex digits", path.display()))
    }

    pub(crate) fn open_or_create(&self) -> Result<Store> {
        if !self.database().exists() {
            if !self.key_path().exists() {
                write_master_keys(&self.key_path(), &[Secret::random()])?;
            }
            write_private(&self.database(), "")?;
        }
        self.open()
    }

    pub(crate) fn open(&self) -> Result<Store> {
        let database = self.database();
        ensure!(database.exists(), "{} holds no galleries; check --data", self.data.display());
        self.open_at(&database)
    }

    pub(crate) fn open_at(&self, database: &Path) -> Result<Store> {
        Store::open(database, self.read_master_keys()?, self.erasure_log_path()).with_context(
            || {
                format!(
                    "cannot open {} with the key {}",
                    database.display(),
                    self.key_path().display()
                )
            },
        )
    }
}

pub(crate) fn write_master_keys(path: &Path, keys: &[Secret]) -> Result<()> {
    write_private(path, &keys.iter().map(|key| key.to_hex() + "\n").collect::<String>())
}

pub(crate) fn write_private(path: &Path, text: &str) -> Result<()> {
    write_atomically(path, |draft| Ok(File::create(draft)?.write_all(text.as_bytes())?))
}

/// Lets `fill` write a file that only its owner can read, and which appears whole or not at all.
pub(crate) fn write_atomically(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let write = || {
        let path = std::path::absolute(path)?;
        let folder = path.parent().context("it is not a file's path")?;
        let draft = tempfile::NamedTempFile::new_in(folder)?;
        fill(draft.path())?;
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
        #[cfg(unix)]
        File::open(folder)?.sync_all()?;
        anyhow::Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
