//! The data folder: its lock, its master keys and the way to its database.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::database::{Database, Location, Mode};
use crate::problem::Problem;
use crate::secret::Secret;
use crate::store::Store;

#[derive(clap::Args, Clone)]
pub struct DataArguments {
    /// The folder that holds the galleries and their keys
    #[arg(long, value_name = "DIR", global = true, env = "HOVERPRINT_DATA")]
    #[arg(default_value = "hoverprint-data")]
    pub data: PathBuf,
    /// Keep the galleries in PostgreSQL, such as postgres://user@host/name [default: SQLite, in DIR]
    #[arg(long, value_name = "URL", global = true, env = "HOVERPRINT_DATABASE")]
    #[arg(hide_env_values = true)]
    pub database: Option<String>,
    /// The key that encrypts them; keep it apart from the data [default: DIR/master.key]
    #[arg(long, value_name = "FILE", global = true, env = "HOVERPRINT_KEY_FILE")]
    pub key_file: Option<PathBuf>,
    /// The list of what a restore must not bring back [default: DIR/erasures.log]
    #[arg(long, value_name = "FILE", global = true, env = "HOVERPRINT_ERASURE_LOG")]
    pub erasure_log: Option<PathBuf>,
}

impl DataArguments {
    /// SQLite, with every file in one folder.
    pub fn in_folder(data: PathBuf) -> Self {
        Self { data, database: None, key_file: None, erasure_log: None }
    }

    fn sqlite_path(&self) -> PathBuf {
        self.data.join("hoverprint.db")
    }

    pub(crate) fn key_path(&self) -> PathBuf {
        self.key_file.clone().unwrap_or_else(|| self.data.join("master.key"))
    }

    pub(crate) fn erasure_log_path(&self) -> PathBuf {
        self.erasure_log.clone().unwrap_or_else(|| self.data.join("erasures.log"))
    }

    /// Creates the folder, and keeps a rotation or a restore away until the result is dropped.
    pub(crate) fn share(&self) -> Result<File> {
        let (lock, folder) = (self.lock_file()?, self.data.display());
        lock.try_lock_shared()
            .with_context(|| format!("a rotation or a restore is using {folder}"))?;
        Ok(lock)
    }

    /// Creates the folder, and keeps everyone else away until the result is dropped.
    pub(crate) fn lock(&self) -> Result<File> {
        let (lock, folder) = (self.lock_file()?, self.data.display());
        lock.try_lock().with_context(|| format!("a server or an import is using {folder}"))?;
        Ok(lock)
    }

    fn lock_file(&self) -> Result<File> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let lock = builder.recursive(true).create(&self.data);
        let lock = lock.and_then(|()| File::create(self.data.join("lock")));
        lock.with_context(|| format!("cannot write to {}", self.data.display()))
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

    /// Creates the tables where they are missing.
    pub(crate) fn connect(&self) -> Result<Database> {
        if let Some(url) = &self.database {
            // The URL may hold a password, so it is not repeated.
            return Database::open(Location::Postgres(url.clone()))
                .context("cannot use --database");
        }
        let (path, mut options) = (self.sqlite_path(), File::options());
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut open = || {
            if !path.exists() {
                options.create(true).append(true).open(&path)?;
            }
            Database::open(Location::Sqlite(path.clone()))
        };
        open().with_context(|| format!("cannot open {}", path.display()))
    }

    pub(crate) fn open_or_create(&self) -> Result<Store> {
        let database = self.connect()?;
        // In the writers' turn, so that servers which start together make one key.
        database.run(Mode::Write, |sql| {
            if sql.is_empty()? && !self.key_path().exists() {
                write_master_keys(&self.key_path(), &[Secret::random()])
                    .map_err(|error| Problem::internal(format!("{error:#}")))?;
            }
            Ok(())
        })?;
        self.unlock(database)
    }

    pub(crate) fn open(&self) -> Result<Store> {
        let refusal = "there are no galleries yet; check --data and --database";
        ensure!(self.database.is_some() || self.sqlite_path().exists(), refusal);
        let database = self.connect()?;
        ensure!(!database.run(Mode::Read, |sql| sql.is_empty())?, refusal);
        self.unlock(database)
    }

    pub(crate) fn unlock(&self, database: Database) -> Result<Store> {
        let store = Store::new(database, self.read_master_keys()?, self.erasure_log_path());
        let key = self.key_path();
        store.with_context(|| format!("cannot open the galleries with the key {}", key.display()))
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
