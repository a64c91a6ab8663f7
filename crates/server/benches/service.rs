//! Times the server over HTTP, on a gallery in the temporary folder.
//!
//! The gallery repeats a few simulated prints under random embeddings. That makes the work
//! realistic, and says nothing about accuracy.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use clap::Parser;
use hoverprint_extract::{CpuInference, Options, Picture, extract};
use hoverprint_server::{DataArguments, EnrolOptions, IfExists, LocalGallery};
use hoverprint_simulate::Person;
use hoverprint_template::{Embedding, FingerPosition, Template};
use serde_json::{Value, json};

/// Each has a subject of its own, since one subject allows only five attempts at once.
const CLIENTS: u64 = 4;
const FILLER_PRINTS: u64 = 8;
const SEARCHES: usize = 20;
const VERIFICATIONS_EACH: usize = 500;

#[derive(Parser)]
struct Arguments {
    /// Subjects of one finger; each takes about 9 KB of disk
    #[arg(long, default_value_t = 100_000)]
    subjects: u64,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn scan(inference: &CpuInference, person: u64, take: u64) -> Result<Template> {
    let picture = Picture::new(Person::new(person).scan(FingerPosition::RightIndex, take).into())?;
    Ok(pollster::block_on(extract(inference, &picture, &Options::default(), &mut ()))?)
}

fn fill(folder: &Path, prints: &[Template], subjects: u64) -> Result<()> {
    let data = DataArguments { data: folder.to_owned(), key_file: None, erasure_log: None };
    let gallery = LocalGallery::open(&data, "default")?;
    let options = EnrolOptions {
        consent: "Simulated".to_owned(),
        display_name: None,
        if_exists: IfExists::Refuse,
        duplicate_check: false,
        expires_at: None,
    };
    let mut rng = fastrand::Rng::with_seed(1);
    for subject in 0..subjects {
        let is_filler = subject >= CLIENTS;
        let print = if is_filler { CLIENTS + subject % FILLER_PRINTS } else { subject };
        let mut template = prints[print as usize].clone();
        if let Some(descriptors) = template.fingers[0].descriptors.as_mut().filter(|_| is_filler) {
            descriptors.embedding = Embedding(std::array::from_fn(|_| rng.u64(..)));
        }
        gallery.enrol(&subject.to_string(), vec![template], &options)?;
    }
    Ok(())
}

struct Server {
    process: Child,
    url: String,
    bearer: String,
}

impl Server {
    fn start(folder: &Path) -> Result<Self> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hoverprint-server"));
        command.args(["serve", "--port", "0", "--data"]).arg(folder);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut line = String::new();
        BufReader::new(process.stdout.take().context("no stdout")?).read_line(&mut line)?;
        let url = line.trim().strip_prefix("Listening on ").context("the server did not start")?;
        let key = std::fs::read_to_string(folder.join("first-api-key"))?;
        Ok(Self { process, url: url.to_owned(), bearer: format!("Bearer {}", key.trim()) })
    }

    /// Times requests on one connection. Each must find `subject`.
    fn time(
        &self,
        path: &str,
        probe: &Template,
        subject: u64,
        count: usize,
    ) -> Result<Vec<Duration>> {
        let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
        let body = json!({"templates": [BASE64_STANDARD.encode(probe.encode()?)]}).to_string();
        let request = |_| {
            let started = Instant::now();
            let request = agent.post(format!("{}/v1/galleries/default/{path}", self.url));
            let request = request.header("authorization", &self.bearer);
            let mut response = request.content_type("application/json").send(&body)?;
            let decision: Value = serde_json::from_reader(response.body_mut().as_reader())?;
            ensure!(decision["subject"] == subject.to_string().as_str(), "no match: {decision}");
            Ok(started.elapsed())
        };
        (0..count).map(request).collect()
    }

    fn resident_mb(&self) -> Result<u64> {
        let id = self.process.id().to_string();
        let output = Command::new("ps").args(["-o", "rss=", "-p", &id]).output()?;
        Ok(String::from_utf8(output.stdout)?.trim().parse::<u64>()? / 1024)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

fn percentile(times: &mut [Duration], percent: usize) -> Duration {
    *times.select_nth_unstable(times.len() * percent / 100).1
}

fn main() -> Result<()> {
    let Arguments { subjects, .. } = Arguments::parse();
    let (inference, folder) = (CpuInference::bundled(), tempfile::tempdir()?);
    let scans = |people, take| (0..people).map(|person| scan(&inference, person, take)).collect();
    let prints: Result<Vec<_>> = scans(CLIENTS + FILLER_PRINTS, 0);
    let probes: Vec<_> = scans(CLIENTS, 1)?;
    fill(folder.path(), &prints?, subjects)?;
    println!("{subjects} subjects, {} cores", std::thread::available_parallelism()?);

    let started = Instant::now();
    let server = &Server::start(folder.path())?;
    println!("start-up: {:.2?}", started.elapsed());
    let mut searches = server.time("identify", &probes[0], 0, SEARCHES)?;
    println!("search: median {:.1?}", percentile(&mut searches, 50));

    let started = Instant::now();
    let clients = std::thread::scope(|scope| {
        let clients = (0..).zip(&probes).map(|(subject, probe)| {
            let path = format!("subjects/{subject}/verify");
            scope.spawn(move || server.time(&path, probe, subject, VERIFICATIONS_EACH))
        });
        let clients: Vec<_> = clients.collect();
        clients
            .into_iter()
            .map(|client| client.join().expect("no panic"))
            .collect::<Result<Vec<_>>>()
    });
    let mut times = clients?.concat();
    let rate = times.len() as f64 / started.elapsed().as_secs_f64();
    println!("verification: {rate:.0} a second, p99 {:.1?}", percentile(&mut times, 99));
    println!("memory: {} MB", server.resident_mb()?);
    Ok(())
}
