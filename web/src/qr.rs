use leptos::prelude::*;
use qrcodegen::{QrCode, QrCodeEcc};

/// The white margin that a reader needs, in modules.
const QUIET_ZONE: i32 = 4;

/// `None` for a text that is too long for any QR code.
pub fn qr_code(text: &str, label: String) -> Option<impl IntoView + use<>> {
    let code = QrCode::encode_text(text, QrCodeEcc::Medium).ok()?;
    let side = code.size();
    let modules = (0..side * side).map(|index| (index % side, index / side));
    let dark = modules.filter(|&(x, y)| code.get_module(x, y));
    let path: Vec<_> = dark.map(|(x, y)| format!("M{x} {y}h1v1h-1z")).collect();
    let frame = format!("-{QUIET_ZONE} -{QUIET_ZONE} {0} {0}", side + 2 * QUIET_ZONE);
    Some(view! {
        <svg class="hp-qr" part="qr" viewBox=frame role="img" aria-label=label>
            <path d=path.concat() />
        </svg>
    })
}
