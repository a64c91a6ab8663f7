use image::{GrayImage, Luma};

use crate::support::{Folder, Run};

/// Both commands name the file and the cause, and `extract` writes nothing for it.
#[track_caller]
fn assert_refused(folder: &Folder, name: &str, status: i32, code: &str, cause: &str) {
    let line =
        folder.run(&format!("extract {name} -o out --json")).expect(status).says(cause).json();
    assert_eq!(line["refused"], code);
    assert_eq!(line["fingers"], serde_json::json!([]));
    assert!(!folder.path("out").exists());
    let compared = folder
        .run(&format!("compare 1-contact-1.hpt {name}"))
        .expect(status)
        .says(name)
        .says(cause);
    assert_eq!(compared.stdout, "");
}

#[test]
fn a_frame_without_a_finger_is_refused() {
    let folder = Folder::with_set();
    hoverprint_simulate::empty_scene(3).save(folder.path("desk.bmp")).unwrap();
    assert_refused(&folder, "desk.bmp", 1, "no-finger", "no finger");
}

#[test]
fn blank_and_tiny_images_are_refused() {
    let folder = Folder::with_set();
    GrayImage::from_pixel(400, 400, Luma([255])).save(folder.path("white.png")).unwrap();
    assert_refused(&folder, "white.png", 1, "no-finger", "blank");
    GrayImage::from_fn(8, 8, |x, _| Luma([x as u8 * 30])).save(folder.path("icon.png")).unwrap();
    assert_refused(&folder, "icon.png", 2, "too-small", "too small: 8×8");
}

#[test]
fn truncated_files_are_refused() {
    let folder = Folder::with_set();
    folder.run("convert 1-contact-1.png print.wsq --kind contact").expect(0);
    for (name, code) in [
        ("1-photo-1.jpg", "truncated"),
        ("1-contact-1.png", "truncated"),
        ("print.wsq", "truncated"),
        ("2-photo-1.hpt", "bad-file"),
    ] {
        let bytes = folder.read(name);
        folder.write(name, &bytes[..bytes.len() * 2 / 3]);
        assert_refused(&folder, name, 2, code, "cut short");
    }
}

#[test]
fn oversized_images_and_files_are_refused() {
    let folder = Folder::with_set();
    let mut jpeg = folder.read("1-photo-1.jpg");
    let frame = jpeg.windows(4).position(|bytes| bytes == [0xff, 0xc0, 0, 17]).unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice(&[0xea, 0x60, 0xea, 0x60]);
    folder.write("vast.jpg", jpeg);
    assert_refused(&folder, "vast.jpg", 2, "too-large", "too large: 60000×60000");
    std::fs::File::create(folder.path("sparse.png")).unwrap().set_len(1 << 30).unwrap();
    assert_refused(&folder, "sparse.png", 2, "bad-file", "larger than the limit");
}

#[test]
#[cfg(target_os = "linux")]
fn a_header_that_claims_a_huge_image_is_refused_under_a_memory_cap() {
    let folder = Folder::with_set();
    let print = image::open(folder.path("1-contact-1.png")).unwrap();
    print.save(folder.path("print.bmp")).unwrap();
    let mut bmp = folder.read("print.bmp");
    bmp[18..26].copy_from_slice([30_000_u32.to_le_bytes(); 2].as_flattened());
    folder.write("print.bmp", bmp);

    let mut header = Vec::new();
    let mut writer = png::Encoder::new(&mut header, 30_000, 30_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[]).unwrap();
    drop(writer);
    folder.write("print.png", header);

    for name in ["print.wsq", "print.fir", "print.an2"] {
        folder.run(&format!("convert 1-contact-1.png {name} --kind contact")).expect(0);
        let mut bytes = folder.read(name);
        let frame = bytes.windows(4).position(|bytes| bytes == [0xff, 0xa2, 0, 17]).unwrap();
        bytes[frame + 6..frame + 10].copy_from_slice([30_000_u16.to_be_bytes(); 2].as_flattened());
        folder.write(name, bytes);
    }
    for name in ["print.bmp", "print.png", "print.wsq", "print.fir", "print.an2"] {
        // The pixels would take 900 MB.
        let script = format!("ulimit -v 500000 && exec \"$0\" convert {name} out.hpt");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_hoverprint")]).current_dir(folder.path(""));
        Run::of(&mut shell).expect(2).says("30000×30000");
    }
}

#[test]
fn mutated_images_are_refused_and_never_crash() {
    let (folder, mut random) = (Folder::empty(), fastrand::Rng::with_seed(7));
    let mut names = Vec::new();
    for extension in ["png", "jpg", "tif", "bmp", "webp"] {
        let clean = format!("clean.{extension}");
        // Blank, so that what still decodes is refused before any network runs.
        GrayImage::from_pixel(64, 64, Luma([200])).save(folder.path(&clean)).unwrap();
        for number in 0..60 {
            let mut bytes = folder.read(&clean);
            // TIFF has its directory at the end.
            let (length, offset) = (bytes.len(), random.usize(..bytes.len().min(200)));
            bytes[if random.bool() { offset } else { length - 1 - offset }] = random.u8(..);
            names.push(format!("{number}-{extension}"));
            folder.write(&names[names.len() - 1], bytes);
        }
    }
    let run = folder.run(&format!("extract {} --json", names.join(" "))).expect(2);
    assert_eq!(run.json_lines().len(), names.len());
}

#[test]
fn a_damaged_template_is_refused() {
    let folder = Folder::with_set();
    let mut template = folder.read("1-photo-1.hpt");
    template[100] ^= 1;
    folder.write("flipped.hpt", template);
    assert_refused(&folder, "flipped.hpt", 2, "bad-file", "the template is damaged");
}

#[test]
fn files_that_are_no_images_are_refused() {
    let folder = Folder::with_set();
    folder.write("empty.png", "");
    assert_refused(&folder, "empty.png", 2, "bad-file", "the file is empty");
    folder.write("notes.png", "left hand first");
    assert_refused(&folder, "notes.png", 2, "unknown-format", "not a PNG");
    assert_refused(&folder, "absent.png", 2, "bad-file", "No such file");
}

#[test]
fn one_bad_file_does_not_stop_the_others() {
    let folder = Folder::with_set();
    let lines =
        folder.run("extract absent.png 1-contact-1.png -o out --json").expect(2).json_lines();
    assert_eq!(
        lines.iter().map(|line| line["refused"].is_null()).collect::<Vec<_>>(),
        [false, true]
    );
    assert!(folder.read("out/1-contact-1.hpt") == folder.read("1-contact-1.hpt"));
}
