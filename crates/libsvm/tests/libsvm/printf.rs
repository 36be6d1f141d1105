//! `%g`.

use rand::RngExt;
use widemargin_data::seeded_rng;
use widemargin_libsvm::printf::{format_general, write_lines};

#[test]
fn general_format_switches_notation_and_breaks_ties_as_c_does() {
    for (value, expected) in [
        (0.0, "0"),
        (-0.0, "-0"),
        (999_999.0, "999999"),
        (999_999.5, "1e+06"),
        (100_000.5, "100000"),
        (100_001.5, "100002"),
        (1_234_565.0, "1.23456e+06"),
        (1_234_575.0, "1.23458e+06"),
        (0.0001, "0.0001"),
        (0.000_099_999_99, "0.0001"),
        (0.000_012_5, "1.25e-05"),
        (0.100_000_01, "0.1"),
        (5e-324, "4.94066e-324"),
        (f64::MAX, "1.79769e+308"),
        (f64::NEG_INFINITY, "-inf"),
    ] {
        assert_eq!(format_general(value, 6), expected);
    }
}

#[test]
fn general_format_rounds_as_the_standard_library_does() {
    let mut rng = seeded_rng(1);
    for _ in 0..50_000 {
        let integer = (rng.random::<u64>() >> rng.random_range(0..60)) as f64;
        let binary = integer * 2_f64.powi(rng.random_range(-170..20));
        for (value, digits) in [(binary, 6), (binary, 8), (binary, 17), (integer / 1024.0, 6)] {
            let expected: f64 = format!("{value:.*e}", digits - 1).parse().unwrap();
            assert_eq!(
                format_general(value, digits as u32).parse(),
                Ok(expected),
                "{value:e} to {digits}"
            );
        }
    }
}

#[test]
fn lines_keep_their_order_across_tasks_and_batches() {
    for count in [0, 1, 9, 1000] {
        let mut output = Vec::new();
        let push_line = |index: usize, text: &mut Vec<u8>| text.extend(index.to_string().bytes());
        write_lines(&mut output, count, count * 1000, &push_line).unwrap();
        assert_eq!(
            output,
            (0..count).flat_map(|index| format!("{index}\n").into_bytes()).collect::<Vec<_>>()
        );
    }
}
