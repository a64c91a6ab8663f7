use glam::{Affine2, Vec2};
use hoverprint_simulate::master::{Flow, Pattern};
use hoverprint_simulate::{Dice, Impression, Master, Person};
use hoverprint_template::FingerPosition::{LeftRing, RightIndex};

fn pad_minutiae(master: &Master) -> Vec<hoverprint_simulate::master::TrueMinutia> {
    let on_pad = |skin: Vec2| (skin / Vec2::new(85.0, 115.0)).length() < 1.0;
    master.minutiae.iter().copied().filter(|minutia| on_pad(minutia.skin)).collect()
}

#[test]
fn the_same_seeds_give_the_same_picture_and_others_another() {
    let scan = Person::new(1).scan(RightIndex, 1);
    assert!(scan == Person::new(1).scan(RightIndex, 1));
    assert!(scan != Person::new(1).scan(RightIndex, 2));
    assert!(scan != Person::new(1).scan(LeftRing, 1));
    assert!(scan != Person::new(2).scan(RightIndex, 1));
}

#[test]
fn each_pattern_turns_the_ridges_by_its_number_of_cores() {
    use Pattern::*;
    for (pattern, cores) in
        [(Arch, 0), (TentedArch, 1), (LeftLoop, 1), (RightLoop, 1), (Whorl, 2), (DoubleLoop, 2)]
    {
        let flow = Flow::of_pattern(pattern, &mut Dice::new(5));
        let squares =
            (-25..25).flat_map(|x| (-30..25).map(move |y| Vec2::new(x as f32, y as f32) * 4.0));
        let winds = |corner: &Vec2| {
            let around = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y]
                .map(|step| flow.doubled_at(corner + step * 4.0));
            (0..4).map(|at| around[at].angle_to(around[(at + 1) % 4])).sum::<f32>() > 3.0
        };
        assert_eq!(squares.filter(winds).count(), cores, "{pattern:?}");
    }
}

#[test]
fn a_minutia_points_to_the_side_with_one_more_ridge() {
    let master = Master::random(&mut Dice::new(3));
    let crossings = |middle: Vec2, across: Vec2| {
        let signs: Vec<bool> = (-24..=24)
            .map(|step| master.ridge_at(middle + across * step as f32 / 2.0) > 0.0)
            .collect();
        signs.windows(2).filter(|pair| pair[0] != pair[1]).count() as i32
    };
    let minutiae = pad_minutiae(&master);
    let surplus = minutiae.iter().map(|minutia| {
        let (step, across) = (minutia.direction * 5.0, minutia.direction.perp());
        crossings(minutia.skin + step, across) - crossings(minutia.skin - step, across)
    });
    assert!((15..90).contains(&minutiae.len()), "{}", minutiae.len());
    assert!(surplus.sum::<i32>() as f32 > 0.7 * minutiae.len() as f32);
}

#[test]
fn tracing_a_print_finds_its_minutiae_again() {
    let dice = &mut Dice::new(4);
    let master = Master::random(dice);
    let image_from_glass =
        Affine2::from_scale_angle_translation(Vec2::splat(1.5), 0.0, Vec2::new(200.0, 280.0));
    let print =
        Impression::new(&master, image_from_glass.inverse(), 0.0, dice).render(400, 560, dice);
    let (original, traced) = (pad_minutiae(&master), Master::trace(&print, dice).minutiae);

    let found_after = |shift: Vec2| {
        let is_found = |wanted: &&hoverprint_simulate::master::TrueMinutia| {
            traced.iter().any(|other| {
                other.skin.distance(wanted.skin + shift) < 6.0
                    && other.direction.dot(wanted.direction) > 0.8
            })
        };
        original.iter().filter(is_found).count()
    };
    let shifts =
        (-10..=10).flat_map(|x| (-10..=10).map(move |y| Vec2::new(x as f32, y as f32) * 2.0));
    assert!(shifts.map(found_after).max().unwrap() * 10 >= original.len() * 6);
}
