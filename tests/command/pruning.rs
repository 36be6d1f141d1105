//! `prune`, and the pruning decisions of `fit`.

use crate::assertions::assert_contains_all;
use crate::datasets::{generate_disc, generate_table};
use crate::parsing::get_number;
use crate::sandbox::Sandbox;

#[test]
fn kept_rows_are_verbatim_and_in_order() {
    // One dense class, one sparse class, and one unlabelled row.
    let format_row = |row: usize, [a, b, _]: [f64; 3]| match row {
        3 => format!("\"r{row}\"; 0,5 ;0,5;\r"),
        _ if row.is_multiple_of(4) => {
            format!("\"r{row}\"; {:.4} ;{b:.4};sparse\r", a + 3.0).replace('.', ",")
        }
        _ => format!("\"r{row}\"; {:.4} ;{:.4};dense\r", a / 50.0, b / 50.0).replace('.', ","),
    };
    let data = generate_table("name;a;b;label\r", 801, 1, format_row);
    let sandbox = Sandbox::with_files([("data", &data)]);
    for flags in ["", "--prune-mode boundary", "--radius 0.1 --min-pts 20 --low-pts 10"] {
        let result = sandbox.run_json(&format!("prune data --output kept {flags}"));
        let kept = sandbox.read_file("kept");
        let mut original = data.split_inclusive('\n');
        assert!(kept.split_inclusive('\n').all(|line| original.any(|other| other == line)));
        assert!(kept.starts_with("name;a;b;label\r\n") && !kept.contains("\"r3\""));
        assert_eq!(result["rows"], 800);
        assert_eq!(result["rows_pruned"], 801 - kept.lines().count());
        assert!(get_number(&result["rate"]) > 0.3, "{flags}: {result}");
        assert_eq!(result["classes"][0]["after"], kept.matches("dense").count());
        assert_eq!(result["classes"][1]["after"], kept.matches("sparse").count());
    }
    let summary =
        sandbox.run_ok("widemargin prune data -o kept --radius 0.1 --min-pts 20 --low-pts 10");
    assert_contains_all(
        &summary,
        &["of 800 rows", "radius 0.1, min-pts 20 and low-pts 10", "dense"],
    );
}

/// A radius of half the feature range, in which at most two rows are kept.
const AGGRESSIVE_PRUNER: &str = "--radius 0.5 --min-pts 2 --low-pts 1";

/// Two classes, separated by four times their width.
fn generate_clusters(row_count: usize) -> String {
    generate_table("a,b,label", row_count, 1, |row, [a, b, _]| {
        format!("{},{b},{}", a + 10.0 * (row % 2) as f64, row % 2)
    })
}

#[test]
fn pruning_is_applied_if_forced_or_if_score_is_kept() {
    let sandbox = Sandbox::with_files([
        ("clusters", &generate_clusters(400)),
        ("disc", &generate_disc(400, 1)),
    ]);
    for (arguments, decision) in [("clusters", "accepted"), ("disc --prune on", "forced")] {
        let fit = sandbox.run_json(&format!("fit {arguments} --effort fast {AGGRESSIVE_PRUNER}"));
        assert_eq!(fit["pruning"]["decision"], decision);
        let kept_count = 400.0 - get_number(&fit["rows_pruned"]);
        assert!(kept_count < 100.0, "{arguments}: kept {kept_count}");
        assert!(get_number(&fit["support_vectors"]) <= kept_count, "{arguments}");
        let class_counts = fit["class_rows"].as_array().unwrap();
        assert_eq!(class_counts.iter().map(|pair| get_number(&pair[1])).sum::<f64>(), kept_count);
    }
}

#[test]
fn skipped_or_rejected_pruning_keeps_all_rows_and_reports_why() {
    let sandbox = Sandbox::with_files([
        ("clusters", &generate_clusters(400)),
        ("tiny", &generate_clusters(6)),
        ("disc", &generate_disc(400, 1)),
    ]);
    for (arguments, decision) in [
        ("clusters --prune off".to_owned(), "off"),
        // Each class is smaller than the minimum quota, and the search pays for finding that out.
        ("tiny --folds 2 --search grid --trials 400 --exhaustive".to_owned(), "too_little"),
        ("clusters --trials 4".to_owned(), "too_slow"),
        (format!("clusters {AGGRESSIVE_PRUNER} --time-limit 0"), "unchecked"),
        // So few rows cannot trace the circle.
        (format!("disc {AGGRESSIVE_PRUNER}"), "rejected"),
    ] {
        let fit = sandbox.run_json(&format!("fit {arguments} --effort fast --holdout 0"));
        assert_eq!(fit["pruning"]["decision"], decision, "{arguments}");
        assert_eq!(fit["rows_pruned"], 0, "{arguments}");
        if decision == "rejected" {
            assert!(get_number(&fit["pruning"]["score"]) < get_number(&fit["cv_score"]) - 0.05);
        }
    }
}
