//! Latents and partial prints.

use std::sync::LazyLock;

use glam::{Affine2, Vec2};
use image::imageops::{self, FilterType};
use image::{GrayImage, Luma};
use serde_json::Value;

use crate::support::{Folder, run_in};

/// Of a piece, in the print that it is cut from.
const CORNER: [u32; 2] = [100, 140];
const SIDE: u32 = 200;

fn open(folder: &Folder, name: &str) -> GrayImage {
    image::open(folder.path(name)).unwrap().into_luma8()
}

fn piece_of(folder: &Folder, name: &str) -> GrayImage {
    imageops::crop_imm(&open(folder, name), CORNER[0], CORNER[1], SIDE, SIDE).to_image()
}

/// The simulated set, with `piece.png` of the first finger's second print, and its template.
fn with_piece() -> Folder {
    static FILES: LazyLock<[(&str, Vec<u8>); 2]> = LazyLock::new(|| {
        let folder = Folder::with_set();
        imageops::rotate90(&piece_of(&folder, "1-contact-2.png"))
            .save(folder.path("piece.png"))
            .unwrap();
        let line = folder.run("extract piece.png --kind latent --json").expect(0).json();
        assert_eq!(line["kind"], "latent");
        ["piece.png", "piece.hpt"].map(|name| (name, folder.read(name)))
    });
    let folder = Folder::with_set();
    FILES.iter().for_each(|(name, bytes)| folder.write(name, bytes));
    folder
}

fn point(value: &Value) -> Vec2 {
    serde_json::from_value(value.clone()).unwrap()
}

fn affine(rows: &Value) -> Affine2 {
    let [[a, c, e], [b, d, f]]: [[f32; 3]; 2] = serde_json::from_value(rows.clone()).unwrap();
    Affine2::from_cols_array(&[a, b, c, d, e, f])
}

/// By the formula in the manual.
fn through_spline(spline: &Value, at: Vec2) -> Vec2 {
    let [controls, weights] = ["controls", "weights"].map(|name| spline[name].as_array().unwrap());
    let bends = controls.iter().zip(weights).map(|(control, weight)| {
        let r = at.distance(point(control)) / spline["unit_px"].as_f64().unwrap() as f32 + 1e-6;
        point(weight) * r * r * r.ln()
    });
    affine(&spline["affine"]).transform_point2(at) + bends.sum::<Vec2>()
}

#[test]
fn a_latent_template_of_version_1_still_finds_its_print() {
    let released = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/released");
    let run = run_in(released.as_ref(), "compare latent-1.hpt print-1.hpt --kind latent --json");
    assert_eq!(run.expect(1).json()["candidate"], true);
}

#[test]
fn a_turned_piece_at_another_resolution_lands_where_it_was_cut() {
    let folder = with_piece();
    imageops::resize(&open(&folder, "piece.png"), 2 * SIDE, 2 * SIDE, FilterType::Triangle)
        .save(folder.path("large.png"))
        .unwrap();
    let command = "register large.png 1-contact-2.png --latent-ppi 1000 --overlay out/o.png --json";
    let found = folder.run(command).expect(0).json();
    let truth = |at: Vec2| {
        let small = (at - 0.5) / 2.0;
        Vec2::new(small.y, SIDE as f32 - 1.0 - small.x) + Vec2::from(CORNER.map(|at| at as f32))
    };
    let points = found["points"].as_array().unwrap();
    assert!(points.len() > 20 && found["confidence"].as_f64() > Some(0.5), "{found}");
    let mean_miss = |place: &dyn Fn(&Value, Vec2) -> Vec2| {
        let misses = points.iter().map(|pair| (pair, point(&pair["latent"])));
        misses.map(|(pair, at)| place(pair, at).distance(truth(at))).sum::<f32>()
            / points.len() as f32
    };
    assert!(mean_miss(&|pair, _| point(&pair["print"])) < 6.0);
    assert!(mean_miss(&|_, at| affine(&found["affine"]).transform_point2(at)) < 4.0);
    assert!(mean_miss(&|_, at| through_spline(&found["spline"], at)) < 4.0);

    let overlay = image::open(folder.path("out/o.png")).unwrap().into_rgb8();
    assert_eq!(overlay.dimensions(), open(&folder, "1-contact-2.png").dimensions());
    let red = overlay.enumerate_pixels().filter(|(.., pixel)| pixel[0] / 2 > pixel[1]);
    let red: Vec<_> = red.map(|(x, y, _)| Vec2::new(x as f32, y as f32)).collect();
    let middle = truth(Vec2::splat(SIDE as f32));
    assert!(red.len() > 3000 && red.iter().all(|at| (at - middle).abs().max_element() < 110.0));
}

#[test]
fn another_finger_does_not_register_and_a_blank_is_refused() {
    let folder = with_piece();
    let run = folder.run("register piece.png 2-contact-1.png").expect(1);
    assert!(run.stdout.contains("do not register"), "{run:?}");
    GrayImage::from_pixel(200, 200, Luma([180])).save(folder.path("blank.png")).unwrap();
    folder.run("register blank.png 2-contact-1.png").expect(1).says("blank.png: no fingerprint");
    folder.run("register blank.png missing.png").expect(2).says("missing.png");
    folder.run("register piece.png 1-contact-1.hpt").expect(2).says("needs the image");
    GrayImage::new(4000, 100).save(folder.path("long.png")).unwrap();
    folder.run("register long.png 1-contact-1.png").expect(2).says("8.0 inches long");
}

#[test]
fn a_mask_chooses_between_two_marks() {
    let folder = Folder::with_set();
    let mut both = GrayImage::new(2 * SIDE, SIDE);
    imageops::replace(&mut both, &piece_of(&folder, "1-contact-2.png"), 0, 0);
    imageops::replace(&mut both, &piece_of(&folder, "2-contact-2.png"), SIDE.into(), 0);
    both.save(folder.path("both.png")).unwrap();
    let masked = |print: &str, mask: GrayImage| {
        mask.save(folder.path("mask.png")).unwrap();
        folder.run(&format!("register both.png {print}-contact-1.png --mask mask.png"))
    };
    let right = GrayImage::from_fn(2 * SIDE, SIDE, |x, _| Luma([u8::from(x >= SIDE)]));
    masked("2", right.clone()).expect(0);
    masked("1", right).expect(1);
    masked("1", GrayImage::new(2 * SIDE, SIDE)).expect(2).says("black all over");
    masked("1", GrayImage::new(SIDE, SIDE)).expect(2).says("200×200 pixels and the latent 400×200");
}

#[test]
fn a_search_ranks_the_mate_first_among_images_and_among_templates() {
    let folder = with_piece();
    for name in ["1-contact-1.png", "2-contact-1.png", "3-contact-1.png"] {
        folder.copy(name, &format!("cards/{name}"));
    }
    folder.write("cards/.hidden", "not a print");
    let found = folder.run("search piece.png cards --rerank 1 --top 2 --json").expect(0).json();
    let [first, second] = &found["candidates"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!((&first["path"], &found["searched"]), (&"cards/1-contact-1.png".into(), &3.into()));
    assert_eq!([&first["reranked"], &second["reranked"]], [true, false]);

    folder.write("bad.hpt", "not a print");
    let run =
        folder.run("search piece.hpt 3-contact-1.hpt bad.hpt 1-contact-1.hpt 2-photo-1.jpg --json");
    let found = run.expect(2).says("bad.hpt").json();
    assert_eq!(
        (&found["candidates"][0]["path"], &found["searched"]),
        (&"1-contact-1.hpt".into(), &3.into())
    );
}

#[test]
fn a_latent_is_never_a_match() {
    let folder = with_piece();
    for latent in ["piece.png --kind latent", "piece.hpt"] {
        let found =
            folder.run(&format!("compare {latent} 1-contact-2.png --json")).expect(1).json();
        assert_eq!([&found["match"], &found["candidate"]], [false, true]);
    }
    assert!(hoverprint_template::Template::decode(&folder.read("piece.hpt")).is_err());
    for command in [
        "compare 1-contact-1.hpt piece.hpt",
        "convert piece.hpt out.iso",
        "convert piece.png out.iso --kind latent",
    ] {
        folder.run(command).expect(2).says("only gives candidates");
    }
}

#[test]
fn a_damaged_latent_template_is_refused() {
    let folder = with_piece();
    let whole = folder.read("piece.hpt");
    folder.write("short.hpt", &whole[..whole.len() / 2]);
    folder
        .run("search short.hpt 1-contact-1.hpt")
        .expect(2)
        .says("short.hpt: the template is damaged");
    folder.run("search 1-contact-2.hpt 1-contact-1.hpt").expect(2).says("extract --kind latent");
}

#[test]
fn simulated_latents_are_evaluated_by_their_own_scores() {
    let folder = Folder::empty();
    folder.run("simulate . --fingers 2 --photos 0 --latents 1 --severity 0").expect(0);
    let figures = folder.run("evaluate latents.csv --json --report r.html").expect(0).json();
    assert_eq!([&figures["rank_1"], &figures["eer"]], [1.0, 0.0]);
    assert_eq!(figures["matchers"].as_array().unwrap().len(), 1);
    folder.write("mixed.csv", folder.text("latents.csv").replace("gallery", "both"));
    folder.run("evaluate mixed.csv").expect(2).says("role probe");
}

/// `--nocapture` shows the figures of `docs/latents.md`.
mod real_data {
    use std::path::{Path, PathBuf};

    use hoverprint_formats::Record;
    use rayon::prelude::*;

    use super::*;
    use crate::support::{Run, hoverprint, run_in};

    const STAGES: [&str; 4] = [
        "",
        "--no-patch-alignment",
        "--no-precise-stage",
        "--no-precise-stage --no-patch-alignment",
    ];

    fn data(path: &str) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(path)
    }

    fn register(latent: &Path, print: &Path, switches: &str) -> Value {
        let command = format!("register --json {switches}");
        let run = Run::of(hoverprint(Path::new("."), &command).args([latent, print]));
        serde_json::from_str(&run.stdout).unwrap_or_default()
    }

    fn median(values: impl Iterator<Item = f32>) -> f32 {
        let mut values: Vec<f32> = values.collect();
        values.sort_by(f32::total_cmp);
        values[values.len() / 2]
    }

    #[test]
    #[ignore = "needs ../shared"]
    fn pieces_land_where_they_were_cut_at_every_quarter_turn() {
        let (folder, mut cases) = (Folder::empty(), Vec::new());
        let mut truth = csv::Reader::from_path(data("test/partial/truth.csv")).unwrap();
        for row in truth.deserialize::<(String, String, f32, f32, f32, f32)>() {
            let (name, source, _, x, y, angle) = row.unwrap();
            let mut piece = image::open(data("test/partial").join(&name)).unwrap();
            for turn in [0.0, 90.0, 180.0, 270.0] {
                let path = folder.path(&format!("{turn}-{name}"));
                piece.save(&path).unwrap();
                piece = piece.rotate90();
                let source = data("test/partial").join(&source);
                cases.push((
                    path,
                    source,
                    Vec2::new(x, y),
                    Vec2::from_angle((angle - turn).to_radians()),
                ));
            }
        }
        // The ablations take every fourth case: the pieces as they came.
        for (switches, step) in [("", 1)].into_iter().chain(STAGES.map(|switches| (switches, 4))) {
            let errors = cases.par_iter().step_by(step).map(|(piece, source, centre, turn)| {
                let found = register(piece, source, switches);
                let Some(found) = found["affine"].is_array().then(|| affine(&found["affine"]))
                else {
                    return Vec2::INFINITY;
                };
                let miss_px = found.transform_point2(Vec2::splat(127.5)).distance(*centre);
                Vec2::new(miss_px, found.x_axis.angle_to(*turn).to_degrees().abs())
            });
            let errors: Vec<Vec2> = errors.collect();
            let within = errors.iter().filter(|error| error.x <= 20.0 && error.y <= 15.0).count();
            let [px, degrees] = [0, 1].map(|axis| median(errors.iter().map(|error| error[axis])));
            println!(
                "pieces {switches}: {within} of {}, median {px:.2} px, {degrees:.2}°",
                errors.len()
            );
            assert!(!switches.is_empty() || 100 * within >= 95 * errors.len() && px <= 4.0);
        }
    }

    #[test]
    #[ignore = "needs ../shared"]
    fn pieces_find_other_impressions_of_their_fingers() {
        let figures =
            run_in(&data("test/partial"), "evaluate manifest.csv --json").expect(0).json();
        let [eer, rank_1] = ["eer", "rank_1"].map(|name| figures[name].as_f64().unwrap());
        assert!(eer <= 0.06 && rank_1 >= 0.92, "EER {eer}, rank-1 {rank_1}");
    }

    #[test]
    #[ignore = "needs ../shared"]
    fn a_real_latents_marked_minutiae_land_on_its_mates() {
        let file = std::fs::read(data("formats/ansi-nist/type-9-13-9-14-m1.an2")).unwrap();
        let views = Record::read(&file).unwrap().views;
        let [marked, mates] = [0, 1].map(|view| {
            Vec::from_iter(views[view].minutiae.iter().map(|at| Vec2::new(at.x_px, at.y_px)))
        });
        for switches in STAGES {
            let found = register(
                &data("test/latent/latent.png"),
                &data("test/latent/rolled.png"),
                switches,
            );
            let measure = |name: &str, place: &dyn Fn(Vec2) -> Vec2| {
                let gap =
                    |at| mates.iter().map(|mate| mate.distance(place(at))).fold(f32::MAX, f32::min);
                let within = marked.iter().filter(|&&at| gap(at) <= 15.0).count();
                let px = median(marked.iter().copied().map(gap));
                println!("{name} {switches}: {within} of {}, median {px:.1} px", marked.len());
                10 * within >= 9 * marked.len()
            };
            let rigid = measure("rigid", &|at| affine(&found["affine"]).transform_point2(at));
            let elastic = measure("spline", &|at| through_spline(&found["spline"], at));
            assert!(!switches.is_empty() || found["registered"] == true && rigid && elastic);
        }
    }
}
