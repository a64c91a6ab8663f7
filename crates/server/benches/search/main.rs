//! How well the two-stage search finds labelled prints among strangers. Prints Markdown tables.

mod prints;
mod reach;
mod trial;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use hoverprint::Extractor;
use hoverprint_extract::DESCRIPTOR_SPACE;
use hoverprint_template::Template;
use rayon::prelude::*;

use prints::{Sample, as_record, read_manifest, read_templates};
use reach::Pair;
use trial::{Entry, Gallery, Outcome};

/// One stranger in this many is left out of the gallery and searches it, for false positives.
const UNENROLLED_ONE_IN: usize = 21;
const TOP_SHARE: f64 = 0.025;

#[derive(Parser)]
struct Arguments {
    /// A manifest of probes and of the prints that they should find
    set: PathBuf,
    /// A folder of templates, each of another finger
    #[arg(long, value_name = "DIR")]
    strangers: PathBuf,
    /// Manifests of other people's real prints, to rank the embedding among
    #[arg(long, value_name = "MANIFEST", num_args = 1..)]
    others: Vec<PathBuf>,
    /// Measure only the gallery of minutiae
    #[arg(long)]
    minutiae_only: bool,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn rate<T>(items: &[T], holds: impl Fn(&T) -> bool) -> String {
    let count = items.iter().filter(|item| holds(item)).count();
    format!("{:.1}% ({count} of {})", 100.0 * count as f64 / items.len() as f64, items.len())
}

fn outcomes(pairs: &[Pair], search: impl Fn(&str, &Template) -> Outcome) -> Vec<Outcome> {
    let outcome = |pair: &Pair| pair.probe.map(|probe| search(pair.identity, probe));
    pairs.iter().map(|pair| outcome(pair).unwrap_or_default()).collect()
}

fn print_row(name: &str, outcomes: &[Outcome]) {
    let columns = [
        rate(outcomes, |outcome| outcome.is_shortlisted),
        rate(outcomes, |outcome| outcome.is_first),
        rate(outcomes, |outcome| outcome.is_accepted),
        rate(outcomes, |outcome| outcome.is_false_positive),
    ];
    println!("| {name} | {} |", columns.join(" | "));
}

fn print_head(gallery: &str) {
    println!("\n| {gallery} | Mate matched in full | Rank 1 | Accepted | False positive |");
    println!("|---|---|---|---|---|");
}

fn print_false_positives(gallery: &Gallery, unenrolled: &[Template]) {
    let outcomes: Vec<_> = unenrolled.iter().map(|probe| gallery.search("", probe)).collect();
    let false_positives = rate(&outcomes, |outcome| outcome.is_false_positive);
    println!("| Strangers who are not enrolled | | | | {false_positives} |");
}

fn by_embedding(pairs: &[Pair], entries: &[Entry], unenrolled: &[Template]) {
    let gallery = Gallery::new(entries);
    print_head(&format!("{} prints", entries.len()));
    print_row("Two stages", &outcomes(pairs, |identity, probe| gallery.search(identity, probe)));
    let exhaustive =
        outcomes(pairs, |identity, probe| gallery.search_exhaustively(identity, probe));
    print_row("Exhaustive", &exhaustive);
    print_false_positives(&gallery, unenrolled);
}

fn by_minutiae(pairs: &[Pair], entries: &[Entry], unenrolled: &[Template]) {
    let records: Vec<_> = entries.par_iter().map(|(_, print)| as_record(print)).collect();
    let entries: Vec<_> = entries.iter().map(|(owner, _)| *owner).zip(&records).collect();
    print_head("Records of minutiae alone");
    for size in [entries.len() / 10, entries.len() / 4, entries.len()] {
        let gallery = Gallery::new(&entries[entries.len() - size..]);
        print_row(
            &size.to_string(),
            &outcomes(pairs, |identity, probe| gallery.search(identity, probe)),
        );
        if size == entries.len() {
            print_false_positives(&gallery, unenrolled);
        }
    }
}

fn print_reach(pairs: &[Pair], strangers: &[Entry], real: &[Entry]) {
    let in_top = rate(pairs, |pair| pair.share_nearer(real) < TOP_SHARE);
    println!("\nMate in the embedding's top 2.5% of {} real prints: {in_top}", real.len());
    println!("\n| Fingers | Searches | Largest gallery for 90% of them | For 75% | For half |");
    println!("|---|---|---|---|---|");
    for count in [1, 2, 4] {
        let sizes = reach::sizes(pairs, count, [strangers, real]);
        let size = |missed: usize| sizes.get(sizes.len() * missed / 100).copied().unwrap_or(0.0);
        println!(
            "| {count} | {} | {:.0} | {:.0} | {:.0} |",
            sizes.len(),
            size(10),
            size(25),
            size(50)
        );
    }
}

fn main() -> Result<()> {
    let Arguments { set, strangers, others, minutiae_only, .. } = Arguments::parse();
    let (extractor, strangers) = (Extractor::new(), read_templates(&strangers)?);
    ensure!(strangers.len() >= 2000, "it takes at least 2,000 strangers");
    let are_current = strangers.iter().all(|stranger| stranger.space == DESCRIPTOR_SPACE);
    ensure!(are_current || minutiae_only, "the strangers were extracted with other weights");
    let (unenrolled, strangers) = strangers.split_at(strangers.len() / UNENROLLED_ONE_IN);
    let strangers: Vec<Entry> = strangers.iter().map(|print| (None, print)).collect();

    let others = others.iter().map(|manifest| read_manifest(&extractor, manifest));
    let others: Vec<_> = others.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    let (probes, prints): (Vec<Sample>, Vec<Sample>) =
        read_manifest(&extractor, &set)?.into_iter().partition(|sample| sample.is_probe);
    let pairs = probes.iter().filter_map(|probe| {
        let mates: Vec<_> =
            prints.iter().filter(|print| print.identity == probe.identity).collect();
        (!mates.is_empty()).then(|| Pair {
            identity: &probe.identity,
            probe: probe.template.as_ref(),
            mates: mates.iter().filter_map(|mate| mate.template.as_ref()).collect(),
        })
    });
    let pairs: Vec<_> = pairs.collect();
    let enrolled =
        prints.iter().filter_map(|print| Some((Some(&*print.identity), print.template.as_ref()?)));
    // Last, so that no tie falls their way; a smaller gallery takes the end of the list.
    let entries: Vec<Entry> = strangers.iter().copied().chain(enrolled.clone()).collect();

    if !minutiae_only {
        by_embedding(&pairs, &entries, unenrolled);
        let others = others.iter().filter_map(|other| Some((None, other.template.as_ref()?)));
        print_reach(&pairs, &strangers, &enrolled.chain(others).collect::<Vec<_>>());
    }
    by_minutiae(&pairs, &entries, unenrolled);
    Ok(())
}
