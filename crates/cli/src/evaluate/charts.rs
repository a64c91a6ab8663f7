//! The report's four charts, as SVG. Rates are drawn in percent.

use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;

use super::study::{Matcher, Study, share_within};
use super::summary::Summary;
use crate::output;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 4] =
    [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115), RGBColor(204, 121, 167)];
const SIZE_PX: (u32, u32) = (520, 360);
const MAX_RANK: usize = 20;
const SCORES_A_BIN: f32 = 5.0;
/// The last bin also holds all higher scores.
const BINS: usize = 30;
const MAX_REJECTED: f64 = 0.5;

type Line = (String, Vec<(f64, f64)>);

/// Zero has no place on a logarithmic axis, so it is drawn at the edge.
pub fn detection_error_tradeoff(summary: &Summary) -> anyhow::Result<String> {
    let floor = |pairs: usize| 10_f64.powf((50.0 / pairs as f64).log10().floor());
    let (left, bottom) = (floor(summary.impostor_pairs), floor(summary.genuine_pairs));
    let lines = summary.figures().map(|figures| {
        let points = figures.curve.0.iter().map(|rates| {
            ((100.0 * rates.false_match).max(left), (100.0 * rates.false_non_match).max(bottom))
        });
        // No threshold lies between equal scores, and a diagonal there would flatter the matcher.
        let steps =
            points.clone().zip(points.skip(1)).flat_map(|(from, to)| [from, (to.0, from.1), to]);
        (output::name(figures.matcher), steps.collect())
    });
    let titles = ["False matches, %", "False non-matches, %"];
    draw(
        (left..100.0).log_scale(),
        (bottom..100.0).log_scale(),
        titles,
        lines.collect(),
        SeriesLabelPosition::UpperRight,
    )
}

pub fn ranks(summary: &Summary) -> anyhow::Result<String> {
    let last = summary.identities.min(MAX_RANK);
    let lines = summary.figures().map(|figures| {
        let points = (1..=last)
            .map(|rank| (rank as f64, 100.0 * share_within(&figures.ranks, rank, |_| 1.0)));
        (output::name(figures.matcher), points.collect())
    });
    draw(
        1.0..last as f64,
        0.0..101.0,
        ["Rank", "Mates found, %"],
        lines.collect(),
        SeriesLabelPosition::LowerRight,
    )
}

pub fn score_histograms(study: &Study) -> anyhow::Result<String> {
    let lines = [("genuine", true), ("impostor", false)].map(|(name, genuine)| {
        let mut counts = [0.0; BINS];
        for pair in study.pairs.iter().filter(|pair| study.is_genuine(pair) == genuine) {
            counts[((pair.score(Matcher::Fused) / SCORES_A_BIN) as usize).min(BINS - 1)] += 1.0;
        }
        let total: f64 = counts.iter().sum();
        let steps = (0..).zip(counts).flat_map(|(bin, count)| {
            [bin, bin + 1]
                .map(|edge| (f64::from(edge) * f64::from(SCORES_A_BIN), 100.0 * count / total))
        });
        (name.to_owned(), steps.collect())
    });
    let scores = 0.0..BINS as f64 * f64::from(SCORES_A_BIN);
    draw(scores, 0.0..101.0, ["Score", "Pairs, %"], lines.into(), SeriesLabelPosition::UpperRight)
}

/// A genuine pair's quality is that of its poorer image. Pairs of one quality go together.
pub fn error_against_rejection(study: &Study) -> anyhow::Result<String> {
    let genuine = study.pairs.iter().filter(|pair| study.is_genuine(pair)).map(|pair| {
        let missed = pair.score(Matcher::Fused) < hoverprint_matcher::DEFAULT_THRESHOLD;
        (study.qualities[pair.probe].min(study.qualities[pair.gallery]), missed)
    });
    let genuine: Vec<_> = genuine.collect();
    let total = genuine.len() as f64;
    let by_quality = (0..=100).filter_map(|least| {
        let kept = genuine.iter().filter(|&&(quality, _)| quality >= least);
        let (count, missed) =
            (kept.clone().count() as f64, kept.filter(|&&(_, missed)| missed).count() as f64);
        let rejected = 1.0 - count / total;
        (rejected <= MAX_REJECTED).then_some((100.0 * rejected, 100.0 * missed / count))
    });
    let mut by_quality: Vec<_> = by_quality.collect();
    by_quality.extend(by_quality.last().map(|&(_, missed)| (100.0 * MAX_REJECTED, missed)));
    let start = by_quality[0].1;
    let ideal = (0..=(100.0 * MAX_REJECTED) as u32).map(f64::from);
    let ideal =
        ideal.map(|rejected| (rejected, 100.0 * (start - rejected).max(0.0) / (100.0 - rejected)));
    let top = by_quality.iter().map(|&(_, missed)| missed).fold(1.0, f64::max) * 1.1;
    let lines =
        vec![("by quality".to_owned(), by_quality), ("best possible".to_owned(), ideal.collect())];
    let titles = ["Genuine pairs rejected, %", "False non-matches among the rest, %"];
    draw(0.0..100.0 * MAX_REJECTED, 0.0..top, titles, lines, SeriesLabelPosition::UpperRight)
}

fn draw<Axis>(
    across: Axis,
    up: Axis,
    [across_title, up_title]: [&str; 2],
    lines: Vec<Line>,
    legend: SeriesLabelPosition,
) -> anyhow::Result<String>
where
    Axis: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
{
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, SIZE_PX).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(16)
            .x_label_area_size(44)
            .y_label_area_size(56)
            .build_cartesian_2d(across, up)?;
        let (font, plain) = (("sans-serif", 16), |value: &f64| (*value as f32).to_string());
        chart
            .configure_mesh()
            .max_light_lines(0)
            .label_style(font)
            .x_label_formatter(&plain)
            .y_label_formatter(&plain)
            .x_desc(across_title)
            .y_desc(up_title)
            .draw()?;
        for ((name, points), colour) in lines.into_iter().zip(COLOURS) {
            let style = colour.stroke_width(2);
            let sample = move |(x, y)| PathElement::new([(x, y), (x + 18, y)], style);
            chart.draw_series(LineSeries::new(points, style))?.label(name).legend(sample);
        }
        chart
            .configure_series_labels()
            .position(legend)
            .label_font(font)
            .background_style(WHITE.mix(0.85))
            .draw()?;
        area.present()?;
    }
    Ok(svg)
}
