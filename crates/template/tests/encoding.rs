use fastrand::Rng;
use hoverprint_template::*;

fn random_template(rng: &mut Rng) -> Template {
    let finger = |rng: &mut Rng| {
        let minutiae = (0..rng.usize(..100)).map(|_| Minutia {
            x_px: rng.u16(..1024),
            y_px: rng.u16(..1024),
            direction: rng.u8(..),
            confidence: rng.u8(1..=15),
        });
        let minutiae = minutiae.collect();
        let mut cells = Vec::new();
        for (row, column) in (0..39).flat_map(|row| (0..27).map(move |column| (row, column))) {
            if rng.bool() {
                cells.push(Cell { column, row, weight: rng.u8(1..=15), descriptor: rng.u64(..) });
            }
        }
        let embedding = Embedding(std::array::from_fn(|_| rng.u64(..)));
        Finger {
            position: FingerPosition::ALL[rng.usize(..11)],
            quality: rng.u8(..=100),
            canvas_ppi: rng.u16(..400).try_into().ok(),
            minutiae,
            descriptors: Some(Descriptors { embedding, cells }),
        }
    };
    let fingers = (0..rng.usize(1..=4)).map(|_| finger(rng)).collect();
    Template { kind: Kind::Contact, space: DescriptorSpace(7), fingers }
}

#[test]
fn a_template_survives_encoding() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..50 {
        let template = random_template(&mut rng);
        assert_eq!(Template::decode(&template.encode().unwrap()).unwrap(), template);
    }
}

#[test]
fn each_kind_of_damage_is_named() {
    let bytes = random_template(&mut Rng::with_seed(2)).encode().unwrap();
    let changed = |index: usize| {
        let mut bytes = bytes.clone();
        bytes[index] ^= 8;
        Template::decode(&bytes).unwrap_err()
    };
    assert_eq!(changed(0), TemplateError::NotATemplate);
    assert_eq!(changed(3), TemplateError::UnknownVersion(9));
    assert_eq!(changed(500), TemplateError::Damaged);
    for length in 3..bytes.len() {
        assert_eq!(Template::decode(&bytes[..length]), Err(TemplateError::Truncated));
    }
}

#[test]
fn forged_bytes_with_a_right_checksum_give_an_error_or_a_valid_template() {
    let mut rng = Rng::with_seed(3);
    let bytes = random_template(&mut rng).encode().unwrap();
    let mut refused = 0;
    for _ in 0..3000 {
        let mut forged = bytes.clone();
        forged[rng.usize(12..800)] = rng.u8(..);
        let checksum = crc32fast::hash(&forged[12..]);
        forged[8..12].copy_from_slice(&checksum.to_le_bytes());
        match Template::decode(&forged) {
            Ok(template) => assert!(template.encode().is_ok()),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 100);
}

#[test]
fn an_empty_template_cannot_be_written() {
    let template = Template { kind: Kind::Photo, space: DescriptorSpace(7), fingers: Vec::new() };
    assert_eq!(template.encode(), Err(TemplateError::Invalid("it holds no finger")));
}
