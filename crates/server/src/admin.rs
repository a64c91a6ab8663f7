//! `hoverprint admin`: what only someone with the data folder and its key may do.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::copy;
use crate::data::{DataArguments, write_atomically, write_master_keys};
use crate::database::{Database, Location, Mode};
use crate::models::Models;
use crate::parameters::MAX_PAGE;
use crate::problem::Code;
use crate::secret::Secret;
use crate::service::Service;
use crate::store::{About, Action, ApiKey, Scope, Tx};
use crate::values::Label;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    data: DataArguments,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Creates, lists and revokes API keys
    #[command(subcommand)]
    Keys(Keys),
    /// Adds and watches kiosks
    #[command(subcommand)]
    Kiosks(Kiosks),
    /// Prints the audit trail, a JSON object a line
    Audit,
    /// Writes an encrypted snapshot, also while the server runs
    Backup { file: PathBuf },
    /// Fills a new data folder or database from a snapshot, less what the erasure log lists
    Restore {
        file: PathBuf,
        /// Goes ahead though the log is lost, bringing back erased subjects and revoked keys
        #[arg(long)]
        without_erasure_log: bool,
    },
    /// Copies a gallery to another store; run it again if it is interrupted
    Copy(copy::Arguments),
    /// Replaces the master key while the server is stopped; run it again if it is interrupted
    RotateKey,
}

#[derive(clap::Subcommand)]
enum Keys {
    /// Prints a new key, which cannot be shown again
    Create {
        /// Names the key in the audit trail, and a kiosk in its events
        name: String,
        #[arg(long, value_enum, default_value_t = Scope::Backend)]
        scope: Scope,
        /// Confines the key to one gallery
        #[arg(long)]
        gallery: Option<String>,
        /// Failed attempts allowed in 15 minutes [default: 1000; for a kiosk, 100]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        failure_budget: Option<u32>,
    },
    /// Prints a JSON object a key
    List,
    /// Refuses the key, and the sessions that it opened, from now on
    Revoke {
        /// As `keys list` shows it
        id: String,
    },
}

#[derive(clap::Subcommand)]
enum Kiosks {
    /// Prints a code to type into a new kiosk within a day
    Add {
        /// Names the kiosk in its events
        #[arg(value_parser = |name: &str| Label::try_from(name.to_owned()))]
        name: Label,
        /// The gallery that it searches [default: default]
        #[arg(long)]
        gallery: Option<String>,
    },
    /// Prints a JSON object a kiosk, with its last heartbeat; `keys revoke` takes its ID
    List,
}

pub fn run(Arguments { command, data }: Arguments) -> Result<()> {
    match command {
        Command::Keys(command) => manage_keys(command, &data),
        Command::Kiosks(command) => manage_kiosks(command, &data),
        Command::Copy(arguments) => copy::run(arguments, &data),
        Command::Audit => print_audit(&data),
        Command::Backup { file } => back_up(&file, &data),
        Command::Restore { file, without_erasure_log } => {
            restore(&file, without_erasure_log, &data)
        }
        Command::RotateKey => rotate_key(&data),
    }
}

fn audit(tx: &Tx, name: &str, outcome: &str) -> crate::problem::Result<()> {
    tx.audit(Action { actor: "admin", name, ..Action::default() }, outcome)
}

fn print_lines(values: &[impl serde::Serialize]) -> Result<()> {
    for value in values {
        writeln!(std::io::stdout(), "{}", serde_json::to_string(value)?)?;
    }
    Ok(())
}

fn manage_keys(command: Keys, data: &DataArguments) -> Result<()> {
    let store = data.open()?;
    match command {
        Keys::Create { name, scope, gallery, failure_budget } => {
            let mut key = ApiKey { gallery, ..ApiKey::new(&name, scope) };
            key.failure_budget = failure_budget.unwrap_or(key.failure_budget);
            let credential = store.write(|tx| {
                if let Some(gallery) = &key.gallery {
                    let exists = tx.gallery(gallery)?.is_some();
                    Code::GalleryNotFound
                        .unless(exists, format!("there is no gallery {gallery}"))?;
                }
                audit(tx, "create-key", &key.actor())?;
                tx.create_api_key(&key)
            })?;
            println!("{credential}");
            Ok(())
        }
        Keys::List => print_lines(&store.read(|tx| tx.api_keys())?),
        Keys::Revoke { id } => Ok(store.write(|tx| {
            let exists = tx.revoke_api_key(&id)?;
            Code::NotFound.unless(exists, "no key has that ID; `keys list` shows them")?;
            audit(tx, "revoke-key", &id)
        })?),
    }
}

fn manage_kiosks(command: Kiosks, data: &DataArguments) -> Result<()> {
    let service = Service::new(data.open()?, Models::default(), true);
    let operator = ApiKey::local("admin");
    match command {
        Kiosks::Add { name, gallery } => {
            println!("{}", service.access(&operator, gallery.as_deref())?.add_kiosk(&name)?.code);
            Ok(())
        }
        Kiosks::List => print_lines(&service.kiosks(&operator)?),
    }
}

fn print_audit(data: &DataArguments) -> Result<()> {
    let (store, mut after) = (data.open()?, 0);
    loop {
        let entries = store.read(|tx| tx.audit_after(About::Anything, after, MAX_PAGE))?;
        let Some(last) = entries.last() else { return Ok(()) };
        after = last.id;
        print_lines(&entries)?;
    }
}

/// A backup is an SQLite file, whatever the store.
fn back_up(file: &Path, data: &DataArguments) -> Result<()> {
    ensure!(!file.exists(), "{} already exists", file.display());
    let store = data.open()?;
    write_atomically(file, |draft| {
        Ok(store.database.copy_to(&Database::open(Location::Sqlite(draft.to_owned()))?)?)
    })?;
    Ok(store.write(|tx| audit(tx, "backup", "done"))?)
}

fn restore(file: &Path, without_erasure_log: bool, data: &DataArguments) -> Result<()> {
    let _lock = data.lock()?;
    let target = data.connect()?;
    ensure!(target.run(Mode::Read, |sql| sql.is_empty())?, "the database already holds galleries");
    let log = data.erasure_log_path();
    ensure!(
        without_erasure_log || log.metadata().is_ok_and(|log| log.len() > 0),
        "there is no erasure log at {}; copy the newest one there, or name it with --erasure-log",
        log.display()
    );
    let mut backup = std::fs::File::open(file).with_context(|| file.display().to_string())?;
    ensure!(backup.metadata()?.len() > 0, "{} is empty", file.display());
    // A draft is brought up to date first, so that what was erased never reaches the target.
    let mut draft = tempfile::NamedTempFile::new_in(&data.data)?;
    std::io::copy(&mut backup, &mut draft)?;
    let database = Database::open(Location::Sqlite(draft.path().to_owned()));
    let store =
        data.unlock(database.with_context(|| format!("{} is no backup", file.display()))?)?;
    store.write(|tx| tx.catch_up_after_restore().and_then(|()| audit(tx, "restore", "done")))?;
    Ok(store.database.copy_to(&target)?)
}

/// The key file holds both keys until every data key is wrapped by the new one.
fn rotate_key(data: &DataArguments) -> Result<()> {
    // Shows that the key on file is the right one, before the file is touched.
    data.open()?;
    let _lock = data.lock()?;
    let (path, mut keys) = (data.key_path(), data.read_master_keys()?);
    if keys.len() == 1 {
        keys.insert(0, Secret::random());
        write_master_keys(&path, &keys)?;
    }
    let (store, mut slot) = (data.open()?, 0);
    while let Some(last) = store.write(|tx| tx.rewrap_after(slot))? {
        slot = last;
    }
    store.write(|tx| audit(tx, "rotate-key", &keys[0].id()))?;
    store.database.scrub()?;
    let retired = path.with_added_extension(keys[1].id());
    write_master_keys(&retired, &keys[1..])?;
    write_master_keys(&path, &keys[..1])?;
    println!("Rotated. Older backups need the old key, which is now in {}", retired.display());
    Ok(())
}
