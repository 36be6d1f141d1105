//! Synthetic datasets with known ground truth.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Formats `row_count` uniform random points in [−1, 1]³, under `header` unless it is empty.
pub(crate) fn generate_table(
    header: &str,
    row_count: usize,
    seed: u64,
    format_row: impl Fn(usize, [f64; 3]) -> String,
) -> String {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut text = if header.is_empty() { String::new() } else { format!("{header}\n") };
    for row in 0..row_count {
        let point = [(); 3].map(|()| f64::from(rng.random_range(-1000..=1000)) / 1000.0);
        text.push_str(&format_row(row, point));
        text.push('\n');
    }
    text
}

/// The class is whether (a, b) lies in a disc of half the square's area. `noise` is uninformative.
pub(crate) fn generate_disc(row_count: usize, seed: u64) -> String {
    generate_table("a,b,noise,label", row_count, seed, |_, [a, b, noise]| {
        format!("{a},{b},{noise},{}", if a.hypot(b) < 0.8 { "in" } else { "out" })
    })
}

/// Three classes in bands along the first feature, in LIBSVM format with the indices 2, 3 and 7.
pub(crate) fn generate_bands(row_count: usize, seed: u64) -> String {
    generate_table("", row_count, seed, |_, [a, b, c]| {
        format!("{} 2:{} 3:{b} 7:{c}", (1.4 * a).round() as i32, 50.0 + 100.0 * a)
    })
}

/// The target is 100 + 10 sin 3a + 5b.
pub(crate) fn generate_wave(row_count: usize, seed: u64) -> String {
    generate_table("a,b,height", row_count, seed, |_, [a, b, _]| {
        format!("{a},{b},{:.3}", 100.0 + 10.0 * (3.0 * a).sin() + 5.0 * b)
    })
}

/// An identifier, a date, a category, a number that is missing in every 20th row, and the class.
pub(crate) fn generate_churn(row_count: usize, seed: u64) -> String {
    generate_table("id,joined,plan,age,left", row_count, seed, |row, [a, b, c]| {
        let age = if row % 20 == 7 { "NA".into() } else { format!("{:.0}", 50.0 + 30.0 * a) };
        let (plan, risk) = if b < 0.0 { ("basic", 0.4) } else { ("pro", -0.4) };
        let left = if a + risk > 0.0 { "yes" } else { "no" };
        format!("{:05},2024-03-{:02.0},{plan},{age},{left}", 7 * row, 15.0 + 13.0 * c)
    })
}

/// About 6% of the rows, those with a large `a`, have the class `rare`.
pub(crate) fn generate_rare_class(row_count: usize, seed: u64) -> String {
    generate_table("a,b,label", row_count, seed, |_, [a, b, noise]| {
        format!("{a},{b},{}", if a + 0.2 * noise > 0.9 { "rare" } else { "common" })
    })
}
