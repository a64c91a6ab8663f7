//! One self-contained HTML file. It holds no pictures of fingers, so it can be passed on.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::charts;
use super::study::{Matcher, Study};
use super::summary::{RESAMPLES, Summary};

const WORST_PAIRS: usize = 15;

const STYLE: &str = "\
body { font: 16px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1100px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em; overflow-wrap: anywhere }
table { border-collapse: collapse; margin: 1em 0; font-variant-numeric: tabular-nums }
th, td { padding: .2em .8em; border-bottom: 1px solid #ddd; text-align: left }
figure { display: inline-block; vertical-align: top; margin: 1em 1em 0 0; max-width: 520px }
svg { max-width: 100%; height: auto }";

pub fn render(title: &str, study: &Study, summary: &Summary) -> anyhow::Result<String> {
    let charts = [
        (
            "Detection error trade-off; zero is drawn at the edge",
            charts::detection_error_tradeoff(summary)?,
        ),
        ("Identification, for probes that have a mate", charts::ranks(summary)?),
        ("Scores; the last bin holds all higher ones", charts::score_histograms(study)?),
        ("Errors at score 40 as poor images are rejected", charts::error_against_rejection(study)?),
    ];
    let failures =
        summary.failed.iter().map(|failure| vec![failure.path.clone(), failure.reason.clone()]);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Hoverprint evaluation of " (title) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                h1 { "Evaluation of " (title) }
                p { (summary.counts()) "." }
                @for rows in summary.tables() { (table(&rows[0], rows[1..].iter().cloned())) }
                p {
                    "Intervals come from " (RESAMPLES) " resamples of the identities, and shrink to "
                    "a point where a set shows no errors. The nominal rate is the share of impostors "
                    "that a calibrated score lets through."
                }
                @for (caption, svg) in charts { figure { figcaption { b { (caption) } } (PreEscaped(svg)) } }
                h2 { "Lowest genuine scores" }
                (worst_pairs(study, true))
                h2 { "Highest impostor scores" }
                (worst_pairs(study, false))
                @if !summary.failed.is_empty() {
                    h2 { "Images without a template" }
                    (table(&["Image", "Reason"], failures))
                }
            }
        }
    };
    Ok(page.into_string())
}

fn worst_pairs(study: &Study, genuine: bool) -> Markup {
    let mut pairs: Vec<_> =
        study.pairs.iter().filter(|pair| study.is_genuine(pair) == genuine).collect();
    pairs.sort_by(|a, b| a.score(Matcher::Fused).total_cmp(&b.score(Matcher::Fused)));
    if !genuine {
        pairs.reverse();
    }
    let rows = pairs.into_iter().take(WORST_PAIRS).map(|pair| {
        let images = [pair.probe, pair.gallery]
            .map(|entry| [study.entries[entry].name.clone(), study.qualities[entry].to_string()]);
        let scores = Matcher::ALL.map(|matcher| match pair.score(matcher) {
            f32::NEG_INFINITY => "none".to_owned(),
            score => format!("{score:.2}"),
        });
        images.into_iter().flatten().chain(scores).collect()
    });
    table(
        &["Probe", "Quality", "Gallery", "Quality", "Score", "Embedding", "Dense", "Minutiae"],
        rows,
    )
}

fn table(header: &[impl AsRef<str>], rows: impl Iterator<Item = Vec<String>>) -> Markup {
    html! {
        table {
            tr { @for name in header { th scope="col" { (name.as_ref()) } } }
            @for row in rows { tr { @for cell in row { td { (cell) } } } }
        }
    }
}
