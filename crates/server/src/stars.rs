//! The shortlist code that is made from minutiae, for fingers that share no embedding.
//!
//! A star is a minutia and where its nearest neighbours lie, as it sees them. A probe becomes a
//! table from every possible neighbour to the probe's minutiae that have one like it, so a star
//! finds its likely mates in a few look-ups. Mates count if they agree on how the prints lie.

use std::f32::consts::TAU;

use glam::Vec2;
use hoverprint_template::Minutia;

use crate::parameters::stars::*;

/// A neighbour's key has 4 bits of distance, 5 of bearing and 5 of direction.
const RINGS: i32 = 16;
const SECTORS: i32 = 32;
/// A place has 10 bits on each axis, and a star keeps 8.
const PLACE_STEP_PX: u16 = 4;

/// x, y and direction, then a key of two bytes for each neighbour.
pub type Star = [u8; 3 + 2 * NEIGHBOURS];

#[derive(Clone, Copy)]
struct Point {
    place: Vec2,
    direction: u8,
}

fn unit(direction: u8) -> Vec2 {
    Vec2::from_angle(f32::from(direction) * TAU / 256.0)
}

/// A photo shows only the middle of a rolled print, so the middle is kept.
fn points(minutiae: &[Minutia], count: usize) -> Vec<Point> {
    let place = |minutia: &Minutia| Vec2::new(minutia.x_px.into(), minutia.y_px.into());
    let middle = minutiae.iter().map(place).sum::<Vec2>() / minutiae.len() as f32;
    let cost = |minutia: &Minutia| {
        place(minutia).distance(middle) - CONFIDENCE_WORTH_PX * f32::from(minutia.confidence)
    };
    let mut minutiae = minutiae.to_vec();
    minutiae.sort_by_cached_key(|minutia| cost(minutia) as i32);
    let point = |minutia: &Minutia| Point { place: place(minutia), direction: minutia.direction };
    minutiae.iter().take(count).map(point).collect()
}

/// The distance in pixels, and the bearing and direction in turns, of the nearest neighbours.
fn neighbours(centre: Point, points: &[Point], count: usize) -> impl Iterator<Item = [f32; 3]> {
    let distance = move |point: &Point| point.place.distance(centre.place);
    let mut others: Vec<_> = points
        .iter()
        .map(|point| (distance(point), point))
        .filter(|near| near.0 > NEAREST_PX)
        .collect();
    others.sort_unstable_by_key(|(distance, _)| distance.to_bits());
    others.into_iter().take(count).map(move |(distance, point)| {
        let turns = |direction: u8| f32::from(direction) / 256.0;
        let bearing = (point.place - centre.place).to_angle() / TAU - turns(centre.direction);
        [distance, bearing, turns(point.direction.wrapping_sub(centre.direction))]
    })
}

fn ring(distance_px: f32) -> i32 {
    let share = (distance_px.max(NEAREST_PX) / NEAREST_PX).ln() / (FARTHEST_PX / NEAREST_PX).ln();
    ((share * RINGS as f32) as i32).min(RINGS - 1)
}

fn sector(turns: f32) -> i32 {
    (turns * SECTORS as f32).floor() as i32
}

fn key(ring: i32, bearing: i32, direction: i32) -> u16 {
    ((ring * SECTORS + bearing.rem_euclid(SECTORS)) * SECTORS + direction.rem_euclid(SECTORS))
        as u16
}

/// A finger's code.
pub fn of(minutiae: &[Minutia]) -> Box<[Star]> {
    let points = points(minutiae, KEPT_MINUTIAE);
    let star = |&centre: &Point| {
        // The key of a missing neighbour fits nothing.
        let mut star = [u8::MAX; size_of::<Star>()];
        let [x, y] = centre.place.to_array().map(|px| (px as u16 / PLACE_STEP_PX) as u8);
        star[..3].copy_from_slice(&[x, y, centre.direction]);
        let keys = star[3..].as_chunks_mut().0.iter_mut();
        for (bytes, [distance, bearing, direction]) in
            keys.zip(neighbours(centre, &points, NEIGHBOURS))
        {
            *bytes = key(ring(distance), sector(bearing), sector(direction)).to_le_bytes();
        }
        star
    };
    points.iter().map(star).collect()
}

/// A probe, ready to score many codes. Sets of its minutiae are bits of a word.
pub struct Finder {
    points: Vec<Point>,
    /// By a neighbour's key, the minutiae that have such a neighbour.
    fitting: Vec<u64>,
    /// By a direction, the minutiae that could be turned to it.
    facing: [u64; 256],
    turns: [Vec2; 256],
}

/// A star, and a minutia of the probe that it may be.
struct Mates {
    probe: Vec2,
    reference: Vec2,
    turn: Vec2,
    weight: u32,
}

impl Finder {
    pub fn new(minutiae: &[Minutia]) -> Self {
        let points = points(minutiae, PROBE_MINUTIAE);
        let (mut fitting, mut facing) = (vec![0; (RINGS * SECTORS * SECTORS) as usize], [0; 256]);
        for (bit, &centre) in points.iter().enumerate() {
            for turn in -MAX_TURN..=MAX_TURN {
                facing[usize::from(centre.direction.wrapping_add_signed(turn))] |= 1 << bit;
            }
            for [distance, bearing, direction] in neighbours(centre, &points, PROBE_NEIGHBOURS) {
                let around = |turns: f32, slack: f32| sector(turns - slack)..=sector(turns + slack);
                let slack_px = PLACE_SLACK_PX + SCALE_SLACK * distance;
                for ring in ring(distance - slack_px)..=ring(distance + slack_px) {
                    for bearing in around(bearing, BEARING_SLACK + PLACE_SLACK_PX / distance / TAU)
                    {
                        for direction in around(direction, DIRECTION_SLACK) {
                            fitting[usize::from(key(ring, bearing, direction))] |= 1 << bit;
                        }
                    }
                }
            }
        }
        Self { points, fitting, facing, turns: std::array::from_fn(|turn| unit(turn as u8)) }
    }

    /// Higher is more alike.
    pub fn score(&self, stars: &[Star]) -> u32 {
        let mates = self.mates(stars);
        let mut support: Vec<u32> = mates.iter().map(|mates| mates.weight).collect();
        for (first, one) in mates.iter().enumerate() {
            for (second, other) in mates[..first].iter().enumerate() {
                if one.agrees_with(other) {
                    support[first] += other.weight;
                    support[second] += one.weight;
                }
            }
        }
        // More stars find more mates by chance.
        support.into_iter().max().unwrap_or(0) * 1000 / (CHANCE_STARS + stars.len() as u32)
    }

    fn mates(&self, stars: &[Star]) -> Vec<Mates> {
        let mut mates = Vec::with_capacity(MAX_MATES);
        for &[x, y, direction, ref keys @ ..] in stars {
            let fitting = |at: usize| {
                let key = u16::from_le_bytes([keys[2 * at], keys[2 * at + 1]]);
                self.fitting.get(usize::from(key)).copied().unwrap_or(0)
            };
            let fits: [u64; NEIGHBOURS] = std::array::from_fn(fitting);
            let (_, twice) =
                fits.iter().fold((0, 0), |(once, twice), fit| (once | fit, twice | once & fit));
            let mut likely = twice & self.facing[usize::from(direction)];
            while likely != 0 && mates.len() < MAX_MATES {
                let bit = likely.trailing_zeros();
                likely &= likely - 1;
                let point = self.points[bit as usize];
                mates.push(Mates {
                    probe: point.place,
                    reference: Vec2::new(x.into(), y.into()) * f32::from(PLACE_STEP_PX),
                    turn: self.turns[usize::from(direction.wrapping_sub(point.direction))],
                    weight: fits.iter().map(|fit| (fit >> bit & 1) as u32).sum::<u32>() - 1,
                });
            }
        }
        mates
    }
}

impl Mates {
    fn agrees_with(&self, other: &Self) -> bool {
        let (from, to) = (other.probe - self.probe, other.reference - self.reference);
        let miss = ((self.turn + other.turn) / 2.0).rotate(from) - to;
        (self.turn.dot(other.turn) > MIN_AGREEING_COS)
            & (from != Vec2::ZERO)
            & (to != Vec2::ZERO)
            & (miss.length_squared()
                < AGREEING_PX.powi(2) + AGREEING_SHARE.powi(2) * to.length_squared())
    }
}
