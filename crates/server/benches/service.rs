//! Times the server over HTTP, on a gallery in the temporary folder. Prints a Markdown table.
//!
//! The gallery repeats simulated prints under random embeddings. That makes the work realistic,
//! and says nothing about accuracy.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use clap::Parser;
use hoverprint::{Extractor, Options, Picture};
use hoverprint_server::{DataArguments, LocalGallery};
use hoverprint_simulate::Person;
use hoverprint_template::{DescriptorSpace, Embedding, FingerPosition, Template};
use rayon::prelude::*;
use serde_json::{Value, json};

/// Each has a subject of its own, since one subject allows only five attempts at once.
const CLIENTS: usize = 4;
const FILLER_PRINTS: usize = 60;
const LOADED_AT_ONCE: usize = 50_000;
const SEARCHES: usize = 21;
const SEARCHES_BY_MINUTIAE: usize = 3;
const VERIFICATIONS_EACH: usize = 2000;

#[derive(Parser)]
struct Arguments {
    /// Subjects of one finger; each takes about 8 KB of disk
    #[arg(long, default_value_t = 100_000)]
    subjects: usize,
    /// An empty PostgreSQL database, to use in place of SQLite
    #[arg(long, value_name = "URL", env = "HOVERPRINT_TEST_DATABASE")]
    database: Option<String>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn scans(extractor: &Extractor, people: usize, take: u64) -> Result<Vec<Template>> {
    let scan = |person: usize| {
        let print = Person::new(person as u64).scan(FingerPosition::RightIndex, take);
        let options = Options { quality_gate: false, ..Options::default() };
        Ok(extractor.template_of(&Picture::new(print.into())?, &options, &mut ())?)
    };
    (0..people).into_par_iter().map(scan).collect()
}

fn fill(data: &DataArguments, prints: &[Template], subjects: usize) -> Result<()> {
    let (gallery, mut rng) = (LocalGallery::open(data, "default")?, fastrand::Rng::with_seed(1));
    let mut record = |subject: usize| {
        let is_filler = subject >= CLIENTS;
        let print = if is_filler { CLIENTS + subject % FILLER_PRINTS } else { subject };
        let mut template = prints[print].clone();
        if let Some(descriptors) = template.fingers[0].descriptors.as_mut().filter(|_| is_filler) {
            descriptors.embedding = Embedding(std::array::from_fn(|_| rng.u64(..)));
        }
        (subject.to_string(), vec![template])
    };
    for first in (0..subjects).step_by(LOADED_AT_ONCE) {
        eprintln!("enrolled {first} of {subjects}");
        gallery
            .load((first..subjects.min(first + LOADED_AT_ONCE)).map(&mut record), "Simulated")?;
    }
    Ok(())
}

struct Server {
    process: Child,
    url: String,
    bearer: String,
}

impl Server {
    fn start(data: &DataArguments) -> Result<Self> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hoverprint-server"));
        command.args(["serve", "--port", "0", "--key-rate", "1000000", "--data"]).arg(&data.data);
        command.env_clear().args(data.database.iter().flat_map(|url| ["--database", url]));
        command.stderr(std::fs::File::create(data.data.join("log"))?);
        let mut process = command.stdout(Stdio::piped()).spawn()?;
        let mut line = String::new();
        BufReader::new(process.stdout.take().context("no stdout")?).read_line(&mut line)?;
        let url = line.trim().strip_prefix("Listening on ").context("the server did not start")?;
        let key = std::fs::read_to_string(data.data.join("first-api-key"))?;
        Ok(Self { process, url: url.to_owned(), bearer: format!("Bearer {}", key.trim()) })
    }

    /// Times requests on one connection. Each must find `subject`, if there is one.
    fn time(
        &self,
        path: &str,
        probe: &Template,
        subject: Option<usize>,
        count: usize,
    ) -> Result<Vec<Duration>> {
        let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
        let body = json!({"templates": [BASE64_STANDARD.encode(probe.encode()?)]}).to_string();
        let request = |_| {
            let started = Instant::now();
            let request = agent.post(format!("{}/v1/galleries/default/{path}", self.url));
            let request = request.header("authorization", &self.bearer);
            let answer = request.content_type("application/json").send(&body)?;
            let decision: Value = serde_json::from_slice(&answer.into_body().read_to_vec()?)?;
            let is_found =
                subject.is_none_or(|subject| decision["subject"] == *subject.to_string());
            ensure!(is_found, "no match: {decision}");
            Ok(started.elapsed())
        };
        (0..count).map(request).collect()
    }

    /// Returns the times of all clients.
    fn verify_at_once(&self, probes: &[Template]) -> Result<Vec<Duration>> {
        std::thread::scope(|scope| {
            let clients = probes.iter().enumerate().map(|(subject, probe)| {
                let path = format!("subjects/{subject}/verify");
                scope.spawn(move || self.time(&path, probe, Some(subject), VERIFICATIONS_EACH))
            });
            let clients: Vec<_> = clients.collect();
            let times = clients.into_iter().map(|client| client.join().expect("no panic"));
            Ok(times.collect::<Result<Vec<_>>>()?.concat())
        })
    }

    fn peak_memory_mb(&self) -> Result<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let mut words = status.split_whitespace().skip_while(|&word| word != "VmHWM:");
        Ok(words.nth(1).context("no peak of memory")?.parse::<u64>()? * 1024 / 1_000_000)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn percentile(mut times: Vec<Duration>, percent: usize) -> Duration {
    let rank = times.len() * percent / 100;
    *times.select_nth_unstable(rank).1
}

fn main() -> Result<()> {
    let Arguments { subjects, database, .. } = Arguments::parse();
    let (extractor, folder) = (Extractor::new(), tempfile::tempdir()?);
    let store = if database.is_some() { "PostgreSQL" } else { "SQLite" };
    let data = DataArguments { database, ..DataArguments::in_folder(folder.path().to_owned()) };
    let probes = scans(&extractor, CLIENTS, 1)?;
    fill(&data, &scans(&extractor, CLIENTS + FILLER_PRINTS, 0)?, subjects)?;
    let cores = std::thread::available_parallelism()?;
    println!("| Server on {store}, {subjects} fingers, {cores} cores | Result |\n|---|---|");

    let started = Instant::now();
    let server = Server::start(&data)?;
    println!("| Start-up | {:.1?} |", started.elapsed());
    let searches = server.time("identify", &probes[0], Some(0), SEARCHES)?;
    println!("| Search, median | {:.0?} |", percentile(searches, 50));
    let mut minutiae_alone = Template { space: DescriptorSpace::NONE, ..probes[0].clone() };
    minutiae_alone.fingers[0].descriptors = None;
    let searches = server.time("identify", &minutiae_alone, None, SEARCHES_BY_MINUTIAE)?;
    println!("| Search by minutiae alone, median | {:.0?} |", percentile(searches, 50));

    let started = Instant::now();
    let times = server.verify_at_once(&probes)?;
    let rate = times.len() as f64 / started.elapsed().as_secs_f64();
    println!("| Verifications a second, from {CLIENTS} clients | {rate:.0} |");
    println!("| Verification, 99th percentile | {:.1?} |", percentile(times, 99));
    println!("| Peak memory | {} MB |", server.peak_memory_mb()?);
    Ok(())
}
