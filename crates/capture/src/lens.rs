//! Chooses a camera. No constraint selects a phone's main rear lens, and a browser left to itself
//! may open the ultra-wide or a fixed-focus one.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lens {
    pub id: String,
    pub label: String,
    pub faces_away: bool,
    pub can_focus: bool,
}

/// The remembered camera if it is still there, else a rear one that can focus, else any rear one.
/// `None` leaves the browser's choice alone.
pub fn choose<'a>(lenses: &'a [Lens], remembered: Option<&str>) -> Option<&'a Lens> {
    let rear = lenses.iter().filter(|lens| lens.faces_away);
    // Android numbers the main lens first ("camera2 0, facing back"), and iOS gives it the
    // shortest name ("Back Camera", "Back Ultra Wide Camera") in every language.
    let main = rear.min_by_key(|lens| (!lens.can_focus, lens.label.len(), &lens.label));
    lenses.iter().find(|lens| Some(lens.id.as_str()) == remembered).or(main)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lens(label: &str, faces_away: bool, can_focus: bool) -> Lens {
        Lens { id: label.into(), label: label.into(), faces_away, can_focus }
    }

    #[test]
    fn a_rear_lens_that_can_focus_beats_a_fixed_one() {
        let lenses = [
            lens("camera2 1, facing front", false, true),
            lens("camera2 0, facing back", true, false),
            lens("camera2 3, facing back", true, true),
            lens("camera2 2, facing back", true, true),
        ];
        assert_eq!(choose(&lenses, None), Some(&lenses[3]));
    }

    #[test]
    fn the_main_lens_beats_the_ultra_wide() {
        let lenses =
            [lens("Back Ultra Wide Camera", true, false), lens("Back Camera", true, false)];
        assert_eq!(choose(&lenses, Some("unplugged")), Some(&lenses[1]));
    }

    #[test]
    fn a_remembered_choice_wins() {
        let lenses = [lens("Back", true, true), lens("Front", false, false)];
        assert_eq!(choose(&lenses, Some("Front")), Some(&lenses[1]));
    }

    #[test]
    fn webcams_are_left_to_the_browser() {
        assert_eq!(choose(&[lens("Webcam", false, true)], None), None);
    }
}
