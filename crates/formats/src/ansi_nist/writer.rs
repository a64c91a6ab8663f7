use super::fields::{DATA_FIELD, END_OF_FIELD, END_OF_ITEM, END_OF_RECORD, END_OF_SUBFIELD};
use crate::{FormatError, Print, STANDARD_PPI, wsq};

/// Stands for the agencies and the transaction type, which a receiving agency's profile fixes.
const ORIGIN: &str = "HOVERPRINT";

/// A transaction of the 2007 edition, with a WSQ type-14 record for each print. `date` is
/// `YYYYMMDD`.
pub fn write(prints: &[Print], date: &str) -> Result<Vec<u8>, FormatError> {
    let (item, subfield) = (char::from(END_OF_ITEM), char::from(END_OF_SUBFIELD));
    let mut contents = format!("1{item}{}{subfield}2{item}00", prints.len() + 1);
    let mut records = record(2, &[(2, "00")], None);
    for (designation, print) in (1..).map(|number| format!("{number:02}")).zip(prints) {
        contents.push_str(&format!("{subfield}14{item}{designation}"));
        let ppi = print.ppi.unwrap_or(STANDARD_PPI).round().to_string();
        let fields = [
            (2, designation.as_str()),
            (3, &print.label.impression.to_string()),
            (4, ORIGIN),
            (5, date),
            (6, &print.image.width().to_string()),
            (7, &print.image.height().to_string()),
            (8, "1"),
            (9, &ppi),
            (10, &ppi),
            (11, "WSQ20"),
            (12, "8"),
            (13, &print.label.position.to_string()),
        ];
        records.extend(record(14, &fields, Some(&wsq::encode(&print.image, print.ppi)?)));
    }
    let header = [
        (2, "0400"),
        (3, contents.as_str()),
        (4, "MISC"),
        (5, date),
        (7, ORIGIN),
        (8, ORIGIN),
        // The control number tells transactions apart, and an import may take it for the subject.
        (9, &format!("{date}-{}-{:08X}", records.len(), crc32fast::hash(&records))),
        (11, "00.00"),
        (12, "00.00"),
    ];
    Ok([record(1, &header, None), records].concat())
}

fn record(record_type: u8, fields: &[(u16, &str)], data: Option<&[u8]>) -> Vec<u8> {
    let text = fields.iter().map(|&(field, value)| (field, value.as_bytes()));
    let mut body = Vec::new();
    for (field, value) in text.chain(data.map(|data| (DATA_FIELD, data))) {
        body.push(END_OF_FIELD);
        body.extend(format!("{record_type}.{field:03}:").bytes());
        body.extend(value);
    }
    body.push(END_OF_RECORD);
    // The length counts its own digits.
    let start = |length: usize| format!("{record_type}.001:{length}");
    let length = (body.len()..).find(|&length| start(length).len() + body.len() == length);
    [start(length.expect("some count of digits fits")).into_bytes(), body].concat()
}
