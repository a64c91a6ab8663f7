use crate::support::{Folder, run_in, simulated_set};

const MANIFEST: &str = "path,identity,role
1-photo-1.hpt,a,probe
2-photo-1.hpt,b,probe
1-contact-1.hpt,a,gallery
2-contact-1.hpt,b,gallery
3-contact-1.hpt,c,gallery
";

#[test]
fn a_simulated_set_is_told_apart_and_each_ablation_changes_its_scores() {
    let folder = Folder::empty();
    let evaluate = |switch: &str| {
        let scores = folder.path("scores.csv");
        let run = run_in(
            simulated_set(),
            &format!("evaluate manifest.csv --json --scores {} {switch}", scores.display()),
        );
        (run.expect(0).json(), folder.text("scores.csv"))
    };
    let (figures, scores) = evaluate("");
    assert_eq!([&figures["genuine_pairs"], &figures["impostor_pairs"]], [6, 12]);
    assert_eq!([&figures["eer"], &figures["tar"], &figures["rank_1"]], [0.0, 1.0, 1.0]);
    for switch in ["--no-enhance", "--no-rescale", "--no-unwarp", "--iso-gallery"] {
        assert_ne!(evaluate(switch).1, scores, "{switch}");
    }
}

#[test]
fn scores_are_those_of_compare_with_paths_as_in_the_manifest() {
    let folder = Folder::with_set();
    folder.write("set.csv", MANIFEST);
    folder.run("evaluate set.csv --scores scores.csv").expect(0);
    let scores = folder.text("scores.csv");
    let rows: Vec<Vec<_>> = scores.lines().map(|row| row.split(',').collect()).collect();
    assert_eq!((&rows[0][..], rows.len()), (&["probe", "gallery", "score"][..], 7));
    for row in &rows[1..] {
        let compared = folder.run(&format!("compare {} {} --json", row[0], row[1])).json();
        assert_eq!(compared["score"].as_f64().unwrap() as f32, row[2].parse::<f32>().unwrap());
    }
}

#[test]
fn an_image_without_a_template_scores_zero_and_stays_in_the_count() {
    let folder = Folder::with_set();
    folder.write("set.csv", MANIFEST);
    folder.write("2-photo-1.hpt", "damaged");
    let figures = folder
        .run("evaluate set.csv --json --scores scores.csv")
        .expect(0)
        .says("2-photo-1.hpt")
        .json();
    assert_eq!((&figures["genuine_pairs"], &figures["rank_1"]), (&2.into(), &0.5.into()));
    assert_eq!(figures["failed"][0]["path"], "2-photo-1.hpt");
    assert!(folder.text("scores.csv").contains("2-photo-1.hpt,2-contact-1.hpt,0.0\n"));
}

#[test]
fn file_names_stay_text_in_the_scores_and_in_the_report() {
    let folder = Folder::with_set();
    folder.copy("1-photo-1.hpt", "=1+1<script>.hpt");
    folder.write("set.csv", MANIFEST.replace("1-photo-1", "=1+1<script>"));
    folder.run("evaluate set.csv --scores scores.csv --report report.html").expect(0);
    assert!(folder.text("scores.csv").contains("\n'=1+1<script>.hpt,"));
    let report = folder.text("report.html");
    assert!(report.contains("=1+1&lt;script&gt;.hpt") && !report.contains("<script"));
    assert_eq!(report.matches("<svg").count(), 4);
}

#[test]
fn a_wrong_manifest_is_refused_with_the_line_and_the_cause() {
    let folder = Folder::with_set();
    for (from, to, cause) in [
        ("b,probe", "b,query", "line 3: the role \"query\" is not one of probe, gallery, both"),
        ("3-contact", "4-contact", "line 6: there is no file 4-contact-1.hpt"),
        ("3-contact", "2-contact", "line 6: 2-contact-1.hpt is listed twice"),
        ("a,gallery", "A,gallery", "line 4: \"a\" and \"A\" differ only in case"),
        (",probe", "x,probe", "no probe has a gallery image of its own identity"),
    ] {
        folder.write("set.csv", MANIFEST.replace(from, to));
        folder.run("evaluate set.csv").expect(2).says(cause);
    }
}
