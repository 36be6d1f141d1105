//! The HTML report, including its layout in a browser.

use serde_json::{Value, json};

use crate::assertions::assert_contains_all;
use crate::datasets::{generate_bands, generate_disc, generate_table, generate_wave};
use crate::parsing::get_number;
use crate::sandbox::{Sandbox, is_installed};

/// Loads `report.html` at desktop and mobile widths, and outputs its measurements as JSON.
const MEASUREMENT_PAGE: &str = include_str!("measure_layout.html");
const MARKUP: &str = "</style></svg><script>alert(1)</script><img src=x>&amp;'";

fn measure_layout(sandbox: &Sandbox) -> Value {
    sandbox.write_file("measure_layout.html", MEASUREMENT_PAGE);
    let page = sandbox
        .run_ok("chromium --headless --no-sandbox --disable-gpu --user-data-dir=profile \
         --disable-background-networking --allow-file-access-from-files --dump-dom measure_layout.html");
    serde_json::from_str(page.split("@@").nth(1).unwrap()).unwrap()
}

#[test]
fn report_shows_every_figure_and_escapes_user_text() {
    if !is_installed("chromium") {
        return;
    }
    let data = generate_disc(300, 1).replace("out", MARKUP).replace("noise", "<b onclick=x>noise");
    let sandbox = Sandbox::with_files([("<i>disc", &data)]);
    let fit = sandbox.run_json("fit '<i>disc' --probabilities --report report.html");
    let page = measure_layout(&sandbox);
    assert_eq!(page["title"], "<i>disc");
    let figures = json!([
        "Confusion matrix",
        "Per-class metrics",
        "ROC curve",
        "Precision-recall curve",
        "Thresholds",
        "Calibration curve",
        "Permutation importance",
        "Learned column weights",
        "Hyperparameter search",
        "Best score over time",
    ]);
    assert_eq!(page["figures"], figures);
    assert_eq!([&page["injected"], &page["overflow"], &page["clipped"]], [0, 0, 0], "{page}");
    assert_eq!(page["charts"], 5);
    assert_eq!([&page["bars"][2], &page["bars"][5]], ["<b onclick=x>noise"; 2]);
    let counts = fit["test"]["confusion"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|item| item.as_array().unwrap());
    assert_eq!(
        page["confusion"],
        counts.map(|count| get_number(count).to_string()).collect::<Value>()
    );
}

#[test]
fn report_has_applicable_figures_and_finite_numbers() {
    let format_row =
        |row: usize, [a, ..]: [f64; 3]| format!("{},c{}", a + (row % 40) as f64, row % 40);
    let many = generate_table("x,label", 200, 1, format_row);
    let files = [
        ("bands", &*generate_bands(90, 1)),
        ("wave", &generate_wave(60, 1)),
        ("many", &many),
        ("two", "x,label\n1,a\n1,b\n"),
    ];
    let sandbox = Sandbox::with_files(files);
    for (arguments, expected, unexpected) in [
        ("wave --task regression", "Residuals", "ROC"),
        ("wave --task anomaly", "Highest anomaly scores", "Baseline"),
        ("bands -c 1 -g 1", "Linear model", "Rows kept"),
        ("bands -c 1 -g 1 --prune on --radius 0.5", "Rows kept per class", "Thresholds"),
        ("bands --learner perceptron", "ROC", "Hyperparameter search"),
        ("bands --kernel linear", "log₂ C", "log₂ γ"),
        ("bands --holdout 0", "Best score over time", "Confusion"),
        ("bands --time-limit 0", "Warning: the search reached", "Best score over time"),
        ("many --holdout 0.2 --c 8 --gamma 500", "7 classes with the lowest AUC", "Calibration"),
        ("two", "too few rows", "Confusion"),
    ] {
        sandbox.run_ok(&format!("widemargin fit {arguments} --effort fast --report page"));
        let page = sandbox.read_file("page");
        assert_contains_all(&page, &[expected]);
        assert!([unexpected, "NaN", "inf%"].iter().all(|text| !page.contains(text)), "{arguments}");
    }
}

#[test]
fn report_notes_contain_no_cell_values() {
    // One cell differs from its category only in letter case.
    let data = generate_table("a,ward,label", 200, 1, |row, [a, ..]| {
        let ward = match row {
            0 => "ONCOLOGY".into(),
            _ => ["oncology", "surgery"][row % 2].to_owned(),
        };
        format!("{a},{ward},{}", a > 0.0)
    });
    let sandbox = Sandbox::with_files([("data", &data)]);
    let output = sandbox.run("widemargin fit data -c 1 -g 1 --report page");
    assert_contains_all(&output.stderr, &["ONCOLOGY"]);
    let page = sandbox.read_file("page").to_lowercase();
    assert_contains_all(&page, &["column &quot;ward&quot;"]);
    for cell in ["oncology", "surgery"] {
        assert!(!page.contains(cell), "the report contains {cell:?}");
    }
}
