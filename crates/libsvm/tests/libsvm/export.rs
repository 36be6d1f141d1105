//! LIBSVM gives an exported model's predictions.

use widemargin_data::{AsRows, ClassWeights, Rows, Scaler, Scaling};
use widemargin_libsvm::{Export, Inexpressible, Reader};
use widemargin_svm::{CalibrationFolds, Kernel, Svc, Svr};

use crate::datasets::Dataset;
use crate::sandbox::{Sandbox, Tools};

fn read_examples(sandbox: &Sandbox, name: &str) -> (Rows<'static>, Vec<f64>) {
    let examples = Reader::open(sandbox.get_path(name)).unwrap().read().unwrap();
    let values: Vec<f64> =
        examples.rows.iter().flat_map(|row| row.to_vec(5).split_off(1)).collect();
    (Rows::dense(values, 4).unwrap(), examples.labels)
}

/// Checks the numbers that our tools write, and LIBSVM's if they are installed.
fn assert_predicts(sandbox: &Sandbox, export: &Export, flags: &str, expected: &[f64]) {
    export.model.save(sandbox.get_path("model")).unwrap();
    export.range.save(sandbox.get_path("range")).unwrap();
    for tools in [&Tools::widemargin()].into_iter().chain(Tools::find_libsvm()) {
        sandbox.write_file("scaled", sandbox.run(tools, "svm-scale -r range test"));
        sandbox.run(tools, &format!("svm-predict {flags} scaled model out"));
        let output = sandbox.read_file("out");
        let rows = output.lines().filter(|line| !line.starts_with("labels"));
        let actual: Vec<f64> =
            rows.flat_map(|line| line.split(' ')).map(|token| token.parse().unwrap()).collect();
        assert_eq!(actual.len(), expected.len());
        assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3), "{actual:?}");
    }
}

#[test]
fn exported_classifier_gives_its_labels_and_probabilities() {
    let sandbox = Sandbox::new();
    Dataset::Classes(&[10, -3, 9]).write_files(&sandbox, 60, false);
    let (train, labels) = read_examples(&sandbox, "train");
    let (test, _) = read_examples(&sandbox, "test");
    for scaling in [Scaling::MinMax, Scaling::Standard, Scaling::None] {
        let scaler = Scaler::fit(scaling, &train, None).unwrap();
        let [train, test] = [&train, &test].map(|rows| scaler.transform(rows).unwrap());
        let svc = Svc::new().probabilities(CalibrationFolds::Seeded(1));
        let model = svc.fit(&train, &labels).unwrap();
        let labels = model.predict(&test).unwrap();
        let probabilities = model.probabilities(&test).unwrap();
        let lines = labels
            .iter()
            .zip(probabilities.chunks(3))
            .flat_map(|(&label, p)| [label, p[0], p[1], p[2]]);
        let export = Export::classifier(&model, &scaler, 1..).unwrap();
        assert!(export.renumbered.is_empty());
        assert_predicts(&sandbox, &export, "-b 1", &lines.collect::<Vec<_>>());
    }
}

#[test]
fn exported_regressor_gives_its_values() {
    let sandbox = Sandbox::new();
    Dataset::Continuous.write_files(&sandbox, 60, false);
    let (train, values) = read_examples(&sandbox, "train");
    let (test, _) = read_examples(&sandbox, "test");
    let scaler = Scaler::fit(Scaling::MinMax, &train, None).unwrap();
    let model = Svr::new().fit(&scaler.transform(&train).unwrap(), &values).unwrap();
    let expected = model.predict(&scaler.transform(&test).unwrap()).unwrap();
    assert_predicts(&sandbox, &Export::regressor(&model, &scaler, 1..).unwrap(), "", &expected);
}

#[test]
fn text_classes_are_numbered_and_inexpressible_models_are_rejected() {
    let rows = [[2.0, 1.0], [1.0, 2.0]];
    let export = |scaling, kernel, indices: &[u32]| {
        let scaler = Scaler::fit(scaling, &rows.as_rows().unwrap(), None).unwrap();
        let model = Svc::new().kernel(kernel).fit(&rows, &["yes", "no"]).unwrap();
        Export::classifier(&model, &scaler, indices.iter().copied()).map(|export| export.renumbered)
    };
    let numbered = vec![(1, "no".into()), (2, "yes".into())];
    assert_eq!(export(Scaling::MinMax, Kernel::Linear, &[1, 5]), Ok(numbered));
    for (scaling, kernel, indices, reason) in [
        (Scaling::Rank, Kernel::Linear, [1, 2], Inexpressible::NonAffineScaling),
        (Scaling::None, Kernel::Precomputed, [1, 2], Inexpressible::Kernel),
        (Scaling::None, Kernel::Laplacian { gamma: 1.0 }, [1, 2], Inexpressible::Kernel),
        (Scaling::MinMax, Kernel::Linear, [0, 1], Inexpressible::IndexZero),
        (Scaling::MinMax, Kernel::Linear, [2, 1], Inexpressible::FeatureCount { feature_count: 2 }),
    ] {
        assert_eq!(export(scaling, kernel, &indices), Err(reason));
    }
}

#[test]
fn classifier_whose_labels_depend_on_class_costs_is_inexpressible() {
    let rows = Rows::dense((0..20).map(f64::from).collect::<Vec<_>>(), 1).unwrap();
    let labels: Vec<bool> = (0..20).map(|row| row < 5).collect();
    let svc = Svc::new().class_weights(ClassWeights::Balanced);
    let model = svc.probabilities(CalibrationFolds::Seeded(1)).fit(&rows, &labels).unwrap();
    let scaler = Scaler::fit(Scaling::None, &rows, None).unwrap();
    assert_eq!(Export::classifier(&model, &scaler, 1..).err(), Some(Inexpressible::ClassCosts));
}
