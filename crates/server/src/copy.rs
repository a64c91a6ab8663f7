//! `hoverprint admin copy`: one gallery into another store, under that store's keys.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::data::DataArguments;
use crate::parameters::COPIED_AT_ONCE;
use crate::store::{Action, Store, Subject};

#[derive(clap::Args)]
pub struct Arguments {
    gallery: String,
    /// The target's data folder, which is created if it is missing
    #[arg(long, value_name = "DIR")]
    to_data: PathBuf,
    /// The target's PostgreSQL database [default: SQLite, in its folder]
    #[arg(long, value_name = "URL", env = "HOVERPRINT_TO_DATABASE", hide_env_values = true)]
    to_database: Option<String>,
    /// The target's master key [default: master.key, in its folder]
    #[arg(long, value_name = "FILE")]
    to_key_file: Option<PathBuf>,
    /// The target's erasure log [default: erasures.log, in its folder]
    #[arg(long, value_name = "FILE")]
    to_erasure_log: Option<PathBuf>,
}

#[derive(Default)]
struct Tally {
    copied: usize,
    same: usize,
    different: usize,
}

pub fn run(arguments: Arguments, data: &DataArguments) -> Result<()> {
    let Arguments { gallery: name, to_data, to_database, to_key_file, to_erasure_log } = arguments;
    let source = data.open()?;
    let gallery = source.read(|tx| tx.gallery(&name))?;
    let gallery = gallery.with_context(|| format!("there is no gallery {name}"))?;
    let to = DataArguments {
        data: to_data,
        database: to_database,
        key_file: to_key_file,
        erasure_log: to_erasure_log,
    };
    let (_lock, target) = (to.share()?, to.open_or_create()?);
    let action =
        |verb| Action { actor: "admin", name: verb, gallery: Some(&name), pseudonym: None };
    source.write(|tx| tx.audit(action("copy-out"), "started"))?;
    target.write(|tx| {
        tx.ensure_gallery(&name, gallery.retention_days)?;
        tx.audit(action("copy-in"), "started")
    })?;

    let (mut after, mut tally) = (0, Tally::default());
    loop {
        let subjects = source.read(|tx| tx.subjects_after(&name, after, COPIED_AT_ONCE))?;
        let Some(last) = subjects.last() else { break };
        after = last.id;
        copy(subjects, &source, &target, &mut tally)?;
    }
    let Tally { copied, same, different } = tally;
    println!("Copied {copied} subjects; {same} were there already.");
    ensure!(
        different == 0,
        "{different} subjects have other records in the target, which were kept"
    );
    Ok(())
}

fn copy(subjects: Vec<Subject>, source: &Store, target: &Store, tally: &mut Tally) -> Result<()> {
    let sketches = source.read(|tx| subjects.iter().map(|subject| tx.sketches(subject)).collect());
    let sketches: Vec<_> = sketches?;
    Ok(target.write(|tx| {
        for (Subject { gallery, profile, captures, .. }, sketches) in
            subjects.into_iter().zip(sketches)
        {
            match tx.subject(&target.pseudonym(&gallery, &profile.subject))? {
                Some(there) if there.profile == profile && there.captures == captures => {
                    tally.same += 1
                }
                Some(_) => tally.different += 1,
                None => {
                    let subject = tx.put_subject(None, &gallery, profile, captures)?;
                    sketches.iter().try_for_each(|capture| tx.remember(&subject, capture))?;
                    tally.copied += 1;
                }
            }
        }
        Ok(())
    })?)
}
