use hoverprint_template::{Kind, Template};

use crate::support::Folder;

#[test]
fn a_photo_matches_its_own_scanner_print_and_no_other() {
    let folder = Folder::with_set();
    let genuine = folder.run("compare 1-photo-1.jpg 1-contact-1.png --json").expect(0).json();
    assert!(genuine["match"] == true && genuine["score"].as_f64() >= Some(40.0));
    let impostor = folder.run("compare 1-photo-1.hpt 2-contact-1.png --json").expect(1).json();
    assert!(impostor["match"] == false && impostor["score"].as_f64() < Some(40.0));
    let from_templates = folder.run("compare 1-photo-1.hpt 1-contact-1.hpt --json").json();
    assert_eq!(from_templates["score"], genuine["score"]);
}

#[test]
fn the_threshold_decides_and_cannot_be_given_as_a_rate() {
    let folder = Folder::with_set();
    let compare = |threshold| {
        folder.run(&format!("compare 1-contact-1.hpt 1-contact-2.hpt --threshold {threshold}"))
    };
    assert!(compare("40").expect(0).stdout.starts_with("match: score "));
    assert!(compare("99999").expect(1).stdout.starts_with("no match"));
    compare("0.0001").expect(2).says("a threshold is a score");
}

#[test]
fn extract_writes_a_template_and_stage_pictures_and_tells_the_kind_by_the_pixels() {
    let folder = Folder::with_set();
    folder.copy("1-photo-1.jpg", "a.v2.PNG");
    folder.copy("1-contact-1.png", "b.jpg");
    let lines = folder
        .run("extract a.v2.PNG b.jpg -o out/new --stages stages --json")
        .expect(0)
        .json_lines();
    for (line, (stem, kind)) in lines.iter().zip([("a.v2", Kind::Photo), ("b", Kind::Contact)]) {
        let template = Template::decode(&folder.read(&format!("out/new/{stem}.hpt"))).unwrap();
        assert_eq!((template.kind, template.fingers.len()), (kind, 1));
        assert_eq!(line["fingers"][0]["quality"], template.fingers[0].quality);
        assert!(line["refused"].is_null());
        assert!(image::open(folder.path(&format!("stages/{stem}-01-segmented.png"))).is_ok());
    }
    assert_eq!(lines.iter().map(|line| &line["path"]).collect::<Vec<_>>(), ["a.v2.PNG", "b.jpg"]);
}

#[test]
fn two_images_never_share_a_template_file() {
    let folder = Folder::empty();
    folder.run("extract a/left.png b/Left.jpg").expect(2).says("the same template name");
}

#[test]
fn models_come_from_a_folder_when_one_is_named() {
    let folder = Folder::with_set();
    let extract = "extract 1-contact-1.png -o out --models nets";
    folder.run(extract).expect(2).says("segmenter.onnx");
    for name in [
        "segmenter.onnx",
        "aligner.onnx",
        "describer.onnx",
        "embedder.onnx",
        "calibration.json",
        "known-answers.bin",
    ] {
        let shipped = format!("{}/../../models/{name}", env!("CARGO_MANIFEST_DIR"));
        folder.copy(&shipped, &format!("nets/{name}"));
    }
    folder.run(extract).expect(0);
    assert!(folder.read("out/1-contact-1.hpt") == folder.read("1-contact-1.hpt"));

    // Setting the model's version changes the file, and so the space, but not what it computes.
    folder.write("nets/embedder.onnx", [folder.read("nets/embedder.onnx"), vec![0x28, 1]].concat());
    folder.run(extract).expect(2).says("calibration.json is for other weights");
}

#[test]
fn completions_know_the_commands_and_their_options() {
    let script = Folder::empty().run("completions bash").expect(0).stdout;
    assert!(script.contains("evaluate") && script.contains("--no-unwarp"));
}
