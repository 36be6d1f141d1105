//! The rows that a table's fit holds out affect nothing but their score.

use std::fmt::Write;
use std::io::Cursor;

use rand::seq::SliceRandom;
use widemargin::data::seeded_rng;
use widemargin::data::table::{Note, Roles};
use widemargin::io::Reader;
use widemargin::{
    Dataset, Effort, Holdout, Kernel, LabelledTable, Pipeline, PruningPolicy, Scaling, SplitKind,
    TableFit, ValidationMethod,
};

use crate::support::{
    Sample, build_fast_pipeline, compute_score, draw_labels, generate_rows, to_json,
};

/// The sample as a file in which each five rows are a site, and one cell in ten of `z` is missing.
fn fit_holdout(pipeline: &Pipeline, sample: &Sample, roles: &Roles) -> Holdout {
    let mut text = String::from("x,y,z,site,label\n");
    for (row, ([x, y, z], label)) in sample.rows.iter().zip(&sample.labels).enumerate() {
        let z = if row % 10 == 0 { String::new() } else { z.to_string() };
        writeln!(text, "{x},{y},{z},{},{label}", row / 5).unwrap();
    }
    let table = Reader::new("rows.csv", Cursor::new(text), &Default::default()).unwrap().read();
    let table = LabelledTable::new(table.unwrap(), roles).unwrap();
    pipeline.fit_table(table, 0.2).unwrap().holdout.unwrap()
}

fn group_by_site() -> Roles {
    Roles { group: Some("site".into()), ..Roles::default() }
}

/// The held-out rows' indices in the sample, which their first feature identifies.
fn find_indices(held: &Holdout, sample: &Sample) -> Vec<usize> {
    let find_index = |x| sample.rows.iter().position(|row| row[0] == x).unwrap();
    held.data.rows().iter().map(|row| find_index(row.get(0))).collect()
}

fn list_pipelines() -> impl Iterator<Item = Pipeline> {
    let efforts = [Effort::Fast, Effort::Standard, Effort::Thorough]
        .map(|effort| Pipeline::new().effort(effort));
    efforts.into_iter().chain([Pipeline::new().prune(PruningPolicy::On)])
}

#[test]
fn held_out_rows_change_neither_the_scaler_nor_the_imputation_nor_the_model() {
    for pipeline in list_pipelines() {
        let mut sample = Sample::generate_disc(200, 1);
        let before = fit_holdout(&pipeline, &sample, &group_by_site());
        find_indices(&before, &sample)
            .into_iter()
            .for_each(|row| sample.rows[row] = [1e6, -5.0, 99.0]);
        let after = fit_holdout(&pipeline, &sample, &group_by_site());
        assert!(to_json(&after.model) == to_json(&before.model), "{pipeline:?}");
        assert!(
            compute_score(&after.model, &after.data) < compute_score(&before.model, &before.data)
        );
    }
}

#[test]
fn a_group_is_held_out_whole() {
    let sample = Sample::generate_disc(200, 2);
    let held = find_indices(&fit_holdout(&Pipeline::new(), &sample, &group_by_site()), &sample);
    assert_eq!(held.len(), 40);
    assert!(held.iter().all(|row| (0..5).all(|other| held.contains(&(row / 5 * 5 + other)))));
}

#[test]
fn shuffled_labels_give_a_holdout_score_at_chance() {
    let mut sample = Sample::generate_disc(500, 3);
    sample.labels.shuffle(&mut seeded_rng(0));
    for pipeline in list_pipelines() {
        let held = fit_holdout(&pipeline.trials(8), &sample, &Roles::default());
        // Three standard errors of 100 rows.
        assert!((compute_score(&held.model, &held.data) - 0.5).abs() < 0.15);
    }
}

fn fit_csv(pipeline: &Pipeline, text: String, fraction: Option<f64>) -> TableFit {
    let table = Reader::new("rows.csv", Cursor::new(text), &Default::default()).unwrap().read();
    pipeline
        .fit_table(LabelledTable::new(table.unwrap(), &Roles::default()).unwrap(), fraction)
        .unwrap()
}

fn write_csv(rows: &[Vec<f64>], labels: &[bool]) -> String {
    let lines =
        rows.iter().zip(labels).map(|(row, label)| format!("{},{},{label}\n", row[0], row[1]));
    format!("x,y,label\n{}", lines.collect::<String>())
}

#[test]
fn an_outlier_in_the_holdout_does_not_change_the_refitted_model_s_scale() {
    let mut rows = generate_rows(400, 2, 1);
    let labels: Vec<bool> = rows.iter().map(|row| row[0] > 0.0).collect();
    let first_fit = fit_csv(&build_fast_pipeline(), write_csv(&rows, &labels), None);
    rows[first_fit.validation.unwrap().rows[0]][0] *= 1e7;
    let model = fit_csv(&build_fast_pipeline(), write_csv(&rows, &labels), None).model;
    assert_eq!(model.training().row_count, 400);
    assert!(compute_score(&model, &widemargin::Dataset::classes(&rows, &labels).unwrap()) > 0.95);
}

#[test]
fn a_small_table_gets_repeated_nested_cross_validation() {
    let rows = generate_rows(60, 2, 2);
    let labels: Vec<bool> = rows.iter().map(|row| row[0] > 0.0).collect();
    let fit = fit_csv(&build_fast_pipeline().trials(2), write_csv(&rows, &labels), None);
    let validation = fit.validation.as_ref().unwrap();
    let ValidationMethod::NestedCrossValidation { fold_count, repeat_scores } = &validation.method
    else {
        panic!("{:?}", validation.method)
    };
    assert_eq!((*fold_count, repeat_scores.len()), (5, 3));
    assert!((0..60).all(|row| validation.rows.iter().filter(|&&other| other == row).count() == 3));
    let evaluation = validation.predictions.evaluate(widemargin::Metric::Accuracy).unwrap();
    assert_eq!(evaluation.row_count, 60);
    assert!((evaluation.score() - repeat_scores.iter().sum::<f64>() / 3.0).abs() < 1e-12);
    assert_eq!(fit.importances().unwrap()[0].column, "x");
}

#[test]
fn a_table_in_date_order_holds_out_its_latest_rows() {
    let rows = generate_rows(300, 1, 3);
    let line = |day: usize| {
        format!("{}-{:02}-01,{},{}\n", 1990 + day / 12, day % 12 + 1, rows[day][0], day / 20 % 2)
    };
    let text = format!("date,x,label\n{}", (0..300).map(line).collect::<String>());
    let validation = fit_csv(&build_fast_pipeline(), text, None).validation.unwrap();
    assert_eq!(validation.split, SplitKind::Time);
    assert!(validation.rows.into_iter().eq(240..300));
}

#[test]
fn the_interval_of_nested_cross_validation_covers_the_saved_model_s_accuracy() {
    let generate = |row_count, seed| {
        let rows = generate_rows(row_count, 2, seed);
        let labels = draw_labels(&rows, seed, |row| 1.0 / (1.0 + (-3.0 * row[0]).exp()));
        (rows, labels)
    };
    let (test_rows, test_labels) = generate(3000, 1000);
    let test = widemargin::Dataset::classes(&test_rows, &test_labels).unwrap();
    let is_covered = |&seed: &u64| {
        let (rows, labels) = generate(50, seed);
        let fit = fit_csv(
            &build_fast_pipeline().trials(2).folds(3).repeats(2),
            write_csv(&rows, &labels),
            None,
        );
        let evaluation = fit.validation.unwrap().predictions.evaluate(widemargin::Metric::Accuracy);
        let (low, high) = evaluation.unwrap().interval.unwrap();
        (low..=high).contains(&compute_score(&fit.model, &test))
    };
    // Three standard errors of 120 simulations are 7 of them.
    let covered_count = (0..120).filter(is_covered).count();
    assert!((107..120).contains(&covered_count), "{covered_count} of 120");
}

#[test]
fn refitted_model_has_the_date_features_of_the_scored_one() {
    let mut disagreement_count = 0;
    for seed in 0..24 {
        // The date's effect is weak, so that its test passes on some subsets of the rows only.
        let rows = generate_rows(400, 2, seed);
        let labels = draw_labels(&rows, seed, |row| 0.5 + 0.3 * row[0] + 0.12 * row[1]);
        let mut text = String::from("x,date,label\n");
        for (row, label) in rows.iter().zip(labels) {
            writeln!(text, "{},2024-03-{:02},{label}", row[0], (15.0 + 14.0 * row[1]) as u32)
                .unwrap();
        }
        let table = Reader::new("rows.csv", Cursor::new(text), &Default::default()).unwrap().read();
        let table = LabelledTable::new(table.unwrap(), &Roles::default()).unwrap();
        let full_table_count = table.schema().feature_count();

        let fit = build_fast_pipeline().c(1.0).gamma(1.0).fit_table(table, 0.3).unwrap();
        let scored_count = fit.holdout.unwrap().model.feature_count();
        assert_eq!(fit.model.feature_count(), scored_count);
        assert_eq!(fit.notes.iter().any(Note::depends_on_targets), scored_count == 1);
        disagreement_count += usize::from(full_table_count != scored_count);
    }
    assert!(disagreement_count > 0);
}

#[test]
fn refit_on_the_same_rows_learns_the_same_metric() {
    let rows = generate_rows(400, 8, 6);
    let labels: Vec<bool> = rows.iter().map(|row| row[0] * row[1] > 0.0).collect();
    let data = Dataset::classes(&rows, &labels).unwrap();
    let pipeline =
        Pipeline::new().scaling(Scaling::Standard).kernel(Kernel::Laplacian { gamma: 1.0 });
    let model = pipeline.fit_dataset(&data).unwrap();
    assert!(!model.column_weights().is_empty());
    assert!(to_json(&pipeline.refit(&model, &data).unwrap()) == to_json(&model));
}

#[test]
fn values_within_the_training_range_of_a_sparse_table_are_not_outliers() {
    let format_row = |row| format!("{},k{},{}\n", 2015 + row % 6, row % 40, row % 40 < 20);
    let text = format!("year,kind,label\n{}", (0..200).map(format_row).collect::<String>());
    let table =
        Reader::new("rows.csv", Cursor::new(text), &Default::default()).unwrap().read().unwrap();
    let labelled = LabelledTable::new(table.clone(), &Roles::default()).unwrap();
    let model = build_fast_pipeline().fit_table(labelled, 0.0).unwrap().model;
    assert!(model.members()[0].preprocessor.scaler().is_sparse());
    assert_eq!(model.encode(&table).unwrap().notes, []);
}
