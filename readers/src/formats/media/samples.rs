//! The likeness of sounds. A signature has a row for each moment: the loudness of the left and the right channel, of
//! twenty bands of pitch and of its softest stretch, in half decibels.

use base64::prelude::{BASE64_STANDARD, Engine};
use deskcap_core::likeness::Likeness;
use image::{Rgba, RgbaImage};
use symphonia::core::dsp::complex::Complex;
use symphonia::core::dsp::fft::Fft;

const CHANNELS: usize = 2;
const BANDS: usize = 20;
/// The last column is the softest stretch of two fifths of a moment, which shows a short gap.
const TROUGH: usize = CHANNELS + BANDS;
const COLUMNS: usize = TROUGH + 1;
/// In decibels. A trough moves this much with where the moments happen to begin.
const TROUGH_SLACK: f64 = 10.0;
const BLOCKS: usize = 10;
const MOMENTS_A_SECOND: u32 = 20;
/// A longer sound has several moments in a row.
const MOST_ROWS: usize = 512;
/// The edges of the bands, in hertz. Encoders at low quality keep nothing higher.
const LOWEST: f32 = 100.0;
const HIGHEST: f32 = 7_000.0;
const WINDOW: usize = 4_096;
/// In decibels: what is this much softer than its moment, or than the loudest moment, is not heard.
const MASKED: f64 = 15.0;
const UNHEARD: f64 = 40.0;
/// A difference in every moment weighs as much as so many times that difference in one.
const WHOLE_WEIGHT: f64 = 4.0;

type Row = [f64; COLUMNS];

struct Samples;
deskcap_core::register_likeness!(Samples);

/// Takes a sound as it is decoded.
pub struct Listener {
    rate: u32,
    fft: Fft,
    window: Vec<f32>,
    pending: Vec<[f32; CHANNELS]>,
    /// The power of the last blocks of the moment before.
    tail: Vec<f64>,
    /// The power in each column.
    moments: Vec<Row>,
    pub frames: u64,
}

impl Listener {
    pub fn new(rate: u32) -> Self {
        let length = ((rate / MOMENTS_A_SECOND) as usize).clamp(1, WINDOW);
        let window = (0..length).map(|at| (std::f32::consts::PI * at as f32 / length as f32).sin().powi(2)).collect();
        Self {
            rate,
            fft: Fft::new(length.next_power_of_two().max(32)),
            window,
            pending: Vec::new(),
            tail: Vec::new(),
            moments: Vec::new(),
            frames: 0,
        }
    }

    /// `samples` are interleaved. Further channels count with the left and the right in turn.
    pub fn hear(&mut self, samples: &[f32], channels: usize) {
        for frame in samples.chunks_exact(channels.max(1)) {
            let side =
                |side: usize| if let [only] = frame { *only } else { frame.iter().skip(side).step_by(CHANNELS).sum() };
            self.pending.push([side(0), side(1)]);
            self.frames += 1;
            if self.frames * u64::from(MOMENTS_A_SECOND) >= (self.moments.len() as u64 + 1) * u64::from(self.rate) {
                self.end_moment();
            }
        }
    }

    fn end_moment(&mut self) {
        let (mut row, size) = ([0.0; COLUMNS], self.fft.size());
        for (side, power) in row.iter_mut().enumerate().take(CHANNELS) {
            *power =
                self.pending.iter().map(|own| f64::from(own[side]).powi(2)).sum::<f64>() / self.pending.len() as f64;
        }
        let power = |block: &[[f32; CHANNELS]]| {
            block.iter().flatten().map(|own| f64::from(*own).powi(2)).sum::<f64>() / (CHANNELS * block.len()) as f64
        };
        self.tail.extend(self.pending.chunks(self.pending.len().div_ceil(BLOCKS)).map(power));
        row[TROUGH] = self.tail.windows(4).map(|own| own.iter().sum::<f64>() / 4.0).reduce(f64::min).unwrap_or(0.0);
        self.tail.drain(..self.tail.len().saturating_sub(3));
        let mut spectrum: Vec<Complex<f32>> = self
            .pending
            .drain(..)
            .zip(&self.window)
            .map(|(own, weight)| Complex::new(weight * (own[0] + own[1]) / 2.0, 0.0))
            .collect();
        spectrum.resize(size, Complex::new(0.0, 0.0));
        self.fft.fft_inplace(&mut spectrum);
        let scale = 16.0 / 3.0 / (size * self.window.len()) as f64;
        for (bin, own) in spectrum.iter().enumerate().take(size / 2).skip(1) {
            // A pitch between two bands counts for both, so that it does not jump from one to the other.
            let place = ((bin as f32 * self.rate as f32 / size as f32) / LOWEST).max(1.0).log(HIGHEST / LOWEST)
                * (BANDS - 1) as f32;
            let power = scale * f64::from(own.re * own.re + own.im * own.im);
            for (band, share) in [(place as usize, 1.0 - place.fract()), (place as usize + 1, place.fract())] {
                row[..TROUGH].iter_mut().skip(CHANNELS + band).take(1).for_each(|own| *own += power * f64::from(share));
            }
        }
        self.moments.push(row);
    }

    pub fn seconds(&self) -> f64 {
        self.frames as f64 / f64::from(self.rate.max(1))
    }

    pub fn signature(mut self) -> String {
        if self.moments.is_empty() && !self.pending.is_empty() {
            self.end_moment();
        }
        let step = self.moments.len().div_ceil(MOST_ROWS).next_power_of_two();
        let row = |moments: &[Row]| -> Row {
            std::array::from_fn(|at| {
                let all = moments.iter().map(|own| own[at]);
                10.0 * if at == TROUGH { all.fold(f64::MAX, f64::min) } else { all.sum::<f64>() / moments.len() as f64 }
                    .log10()
            })
        };
        written(&self.moments.chunks(step).map(row).collect::<Vec<_>>())
    }
}

fn written(rows: &[Row]) -> String {
    BASE64_STANDARD.encode(rows.iter().flatten().map(|level| (2.0 * level + 240.0).round() as u8).collect::<Vec<u8>>())
}

fn rows(signature: &str) -> Vec<Row> {
    let bytes = BASE64_STANDARD.decode(signature).unwrap_or_default();
    bytes.as_chunks::<COLUMNS>().0.iter().map(|row| row.map(|own| (f64::from(own) - 240.0) / 2.0)).collect()
}

/// How far each value of `found` lies outside those of `wanted` at that moment and beside it. An encoder may delay a
/// sound by a part of a moment.
fn excess<'a>(wanted: &'a [Row], found: &'a [Row]) -> impl Iterator<Item = Row> + 'a {
    let peak = wanted.iter().flatten().fold(-60.0_f64, |peak, own| peak.max(*own));
    found.iter().enumerate().take(wanted.len()).map(move |(at, own)| {
        let near = &wanted[at.saturating_sub(1)..(at + 2).min(wanted.len())];
        let loudest = near.iter().chain([own]).map(|row| row[0].max(row[1])).fold(f64::MIN, f64::max);
        std::array::from_fn(|column| {
            let floor =
                (peak - UNHEARD).max(if (CHANNELS..TROUGH).contains(&column) { loudest - MASKED } else { f64::MIN });
            let (levels, own) = (near.iter().map(|row| row[column].max(floor)), own[column].max(floor));
            let (low, high) = levels.fold((f64::MAX, f64::MIN), |(low, high), own| (low.min(own), high.max(own)));
            if column == TROUGH {
                // An encoder fills a gap a little, and pads both ends with silence.
                let is_inner = (2..wanted.len().saturating_sub(2)).contains(&at);
                return if is_inner { (low - own - TROUGH_SLACK).max(0.0) } else { 0.0 };
            }
            // Before its first moment a sound is silent, so a delay may leave that moment softer.
            (if at == 0 { 0.0 } else { low - own }).max(own - high).max(0.0)
        })
    })
}

fn distance(wanted: &[Row], found: &[Row]) -> f64 {
    if wanted.len().abs_diff(found.len()) > 2 {
        return f64::INFINITY;
    }
    let worst: Vec<f64> = excess(wanted, found).map(|row| row.into_iter().fold(0.0, f64::max)).collect();
    let gain = |side: usize| {
        let heard = wanted.iter().zip(found).filter(|(own, _)| own[side] > -60.0);
        let mut gains: Vec<f64> = heard.map(|(own, other)| other[side] - own[side]).collect();
        gains.sort_by(f64::total_cmp);
        gains.get(gains.len() / 2).map_or(0.0, |own| own.abs().min(12.0))
    };
    let whole = (worst.iter().sum::<f64>() / worst.len().max(1) as f64).max(gain(0)).max(gain(1));
    worst.into_iter().fold(WHOLE_WEIGHT * whole, f64::max)
}

impl Likeness for Samples {
    fn field(&self) -> &'static str {
        "samples"
    }

    fn distance(&self, wanted: &str, found: &str) -> f64 {
        distance(&rows(wanted), &rows(found))
    }

    fn usual_limit(&self) -> f64 {
        6.0
    }

    /// A lossy encoder moves each band by a decibel or so, and the whole by half of one.
    fn encoded_again(&self, signature: &str) -> Vec<String> {
        let moved = |(at, row): (usize, &Row)| {
            std::array::from_fn(|column| {
                row[column] - 0.5 + if column < CHANNELS { 0.0 } else { ((at + column) % 3) as f64 - 1.0 }
            })
        };
        vec![written(&rows(signature).iter().enumerate().map(moved).collect::<Vec<_>>())]
    }

    fn spoiled(&self, signature: &str) -> Vec<(&'static str, String)> {
        let own = rows(signature);
        let loudest = (1..own.len()).max_by(|one, other| own[*one][0].total_cmp(&own[*other][0])).unwrap_or(0);
        let gain = |gain: &dyn Fn(usize) -> f64| {
            own.iter().enumerate().map(|(at, row)| row.map(|level| level + gain(at))).collect::<Vec<Row>>()
        };
        let all = [
            ("a sound that is reversed", own.iter().rev().copied().collect()),
            (
                "a sound that is cut elsewhere",
                own.iter().cycle().skip(own.len() / 8).take(own.len()).copied().collect(),
            ),
            ("a sound that is softer", gain(&|_| -3.0)),
            ("a sound with a gap", gain(&|at| if at.abs_diff(loudest) <= 1 { -30.0 } else { 0.0 })),
        ];
        // An even sound is still itself when it is reversed or cut elsewhere.
        all.iter()
            .filter(|(_, other)| distance(&own, other) > 1.5 * self.usual_limit())
            .map(|(what, other)| (*what, written(other)))
            .collect()
    }

    fn illustrated(&self, wanted: &str, found: &str) -> Option<[Vec<u8>; 3]> {
        let (wanted, found) = (rows(wanted), rows(found));
        let drawn = |rows: &[Row], color: fn(f64) -> [u8; 4]| {
            super::pixels::png(RgbaImage::from_fn(rows.len() as u32, COLUMNS as u32, |x, y| {
                Rgba(color(rows[x as usize][COLUMNS - 1 - y as usize]))
            }))
        };
        let level = |own: f64| [(-3.0 * own) as u8, (-3.0 * own) as u8, (-3.0 * own) as u8, u8::MAX];
        let difference = drawn(&excess(&wanted, &found).collect::<Vec<_>>(), |own| {
            [u8::MAX, (255.0 - 20.0 * own) as u8, (255.0 - 20.0 * own) as u8, u8::MAX]
        });
        Some([drawn(&wanted, level)?, drawn(&found, level)?, difference?])
    }
}
