//! A file as people really save it gives what the clean one gives.

use image::codecs::png::PngEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageEncoder, LumaA, imageops};
use jpeg_encoder::{ColorType, Encoder, PixelDensity};

use crate::support::Folder;

fn print(folder: &Folder) -> GrayImage {
    image::open(folder.path("1-contact-1.png")).unwrap().into_luma8()
}

fn extract(folder: &Folder, names: &[&str]) -> Vec<Vec<u8>> {
    folder.run(&format!("extract {} -o out", names.join(" "))).expect(0);
    let stems = names.iter().map(|name| name.split('.').next().unwrap());
    stems.map(|stem| folder.read(&format!("out/{stem}.hpt"))).collect()
}

#[track_caller]
fn assert_same_templates(folder: &Folder, names: &[&str]) {
    for (name, template) in names.iter().zip(extract(folder, names)) {
        assert!(template == folder.read("1-contact-1.hpt"), "{name}");
    }
}

fn score(folder: &Folder, a: &str, b: &str) -> f64 {
    folder.run(&format!("compare {a} {b} --json")).expect(0).json()["score"].as_f64().unwrap()
}

/// For forms that lose a little: each matches another impression nearly as the clean file does.
#[track_caller]
fn assert_same_scores(folder: &Folder, clean: &str, names: &[&str]) {
    let expected = score(folder, clean, "1-contact-2.hpt");
    for name in names {
        let found = score(folder, name, "1-contact-2.hpt");
        assert!(found > 0.8 * expected, "{name} scores {found}, not {expected}");
    }
}

/// A big-endian TIFF directory with the orientation as its one entry.
fn exif(orientation: u8) -> Vec<u8> {
    let entry = [1, 0x12, 0, 3, 0, 0, 0, 1, 0, orientation, 0, 0];
    [b"MM\0*\0\0\0\x08\0\x01", &entry[..], &[0; 4]].concat()
}

/// The pixels that a viewer shows as `upright` under this EXIF code.
fn stored(mut upright: DynamicImage, code: u8) -> DynamicImage {
    let inverse = [1, 2, 3, 4, 5, 8, 7, 6][usize::from(code) - 1];
    upright.apply_orientation(Orientation::from_exif(inverse).unwrap());
    upright
}

fn jpeg(image: &DynamicImage, colours: ColorType, set: fn(&mut Encoder<&mut Vec<u8>>)) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, 95);
    set(&mut encoder);
    encoder.encode(image.as_bytes(), image.width() as u16, image.height() as u16, colours).unwrap();
    file
}

/// Little-endian and uncompressed, with a palette from white to black.
fn palette_tiff(width: u32, height: u32, indices: &[u8]) -> Vec<u8> {
    let (short, long, map_at, pixels_at) = (3, 4, 110, 110 + 1536);
    let entries: [(u16, u16, u32, u32); 8] = [
        (256, long, 1, width),
        (257, long, 1, height),
        (258, short, 1, 8),
        (262, short, 1, 3),
        (273, long, 1, pixels_at),
        (278, long, 1, height),
        (279, long, 1, width * height),
        (320, short, 768, map_at),
    ];
    let mut file = b"II*\0\x08\0\0\0\x08\0".to_vec();
    for (tag, kind, count, value) in entries {
        file.extend([tag, kind].map(u16::to_le_bytes).concat());
        file.extend([count, value].map(u32::to_le_bytes).concat());
    }
    file.extend([0; 4]);
    file.extend((0..3).flat_map(|_| (0..=255).rev()).flat_map(|level: u8| [level; 2]));
    [&file, indices].concat()
}

#[test]
fn all_eight_exif_orientations_give_one_template() {
    let folder = Folder::with_set();
    let names = ["1.png", "2.png", "3.png", "4.png", "5.png", "6.png", "7.png", "8.png"];
    for (code, name) in (1..).zip(names) {
        let mut file = Vec::new();
        let mut encoder = PngEncoder::new(&mut file);
        encoder.set_exif_metadata(exif(code)).unwrap();
        stored(print(&folder).into(), code).write_with_encoder(encoder).unwrap();
        folder.write(name, file);
    }
    assert_same_templates(&folder, &names);
}

#[test]
fn lossless_forms_of_a_print_give_one_template() {
    let folder = Folder::with_set();
    let (print, save) =
        (print(&folder), |name, image: DynamicImage| image.save(folder.path(name)).unwrap());
    let image = DynamicImage::from(print.clone());
    save("rgb.bmp", image.to_rgb8().into());
    save("opaque.webp", image.to_rgba8().into());
    save("deep.png", image.to_luma16().into());
    save("deep-rgb.tif", image.to_rgb16().into());
    let (width, height) = print.dimensions();
    let ink =
        image::ImageBuffer::from_fn(width, height, |x, y| LumaA([0_u8, 255 - print[(x, y)][0]]));
    save("ink-on-glass.png", ink.into());
    folder.copy("1-contact-1.png", "misnamed.JPG");

    // Its palette runs from white to black, and its tag claims 72 dpi.
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette((0..=255).rev().flat_map(|level| [level; 3]).collect::<Vec<u8>>());
    let tag = png::PixelDimensions { xppu: 2835, yppu: 2835, unit: png::Unit::Meter };
    encoder.set_pixel_dims(Some(tag));
    let indices: Vec<u8> = print.iter().map(|level| 255 - level).collect();
    encoder.write_header().unwrap().write_image_data(&indices).unwrap();
    folder.write("palette.png", file);
    folder.write("indexed.tif", palette_tiff(width, height, &indices));

    let deep = ["deep.png", "deep-rgb.tif", "indexed.tif"];
    let others = ["rgb.bmp", "opaque.webp", "ink-on-glass.png", "misnamed.JPG", "palette.png"];
    assert_same_templates(&folder, &[&deep[..], &others].concat());
}

#[test]
fn an_inverted_or_enlarged_print_scores_as_the_clean_one() {
    let folder = Folder::with_set();
    let mut print = print(&folder);
    let (width, height) = (2 * print.width(), 2 * print.height());
    let doubled = GrayImage::from_fn(width, height, |x, y| print[(x / 2, y / 2)]);
    doubled.save(folder.path("1000-ppi.bmp")).unwrap();
    imageops::invert(&mut print);
    print.save(folder.path("inverted.png")).unwrap();
    assert_same_scores(&folder, "1-contact-1.hpt", &["inverted.png", "1000-ppi.bmp"]);

    folder.run("convert inverted.png positive.png").expect(0);
    assert_same_templates(&folder, &["positive.png"]);
}

#[test]
fn progressive_cmyk_and_sideways_jpegs_score_as_the_clean_photo() {
    let folder = Folder::with_set();
    let photo = image::open(folder.path("1-photo-1.jpg")).unwrap();
    let sideways = jpeg(&stored(photo.clone(), 6), ColorType::Rgb, |encoder| {
        encoder.set_progressive(true);
        encoder.set_density(PixelDensity::dpi(72));
        encoder.add_exif_metadata(&exif(6)).unwrap();
    });
    folder.write("sideways-progressive.jpg", sideways);
    let mut inks = photo.into_rgba8();
    inks.iter_mut().for_each(|level| *level = 255 - *level);
    folder.write("cmyk.jpg", jpeg(&inks.into(), ColorType::Cmyk, |_| ()));
    assert_same_scores(&folder, "1-photo-1.hpt", &["sideways-progressive.jpg", "cmyk.jpg"]);
}
