use rand::RngExt;
use widemargin_data::seeded_rng;
use widemargin_perceptron::{Penalty, Perceptron, Variant};

use crate::datasets::{Dataset, build_textbook_perceptron, compute_accuracy, generate_dataset};
use crate::oracle::{DEFAULT_ORACLE, Oracle, assert_close};

#[test]
fn averaged_weights_are_the_mean_over_all_steps() {
    let dataset @ (rows, labels) = &generate_dataset(150, 10, 2, 0.3, 1);
    // The second strength shrinks the scale far enough to be reset several times.
    for l2 in [0.0, 0.0713] {
        let settings =
            build_textbook_perceptron().variant(Variant::Averaged).penalty(Penalty::L2(l2));
        let model = settings.max_epochs(5).fit(rows, labels).unwrap();
        assert_close(
            &model.lines()[0],
            &Oracle { l2, ..DEFAULT_ORACLE }.compute_average(dataset, 1),
        );
    }
}

#[test]
fn pocket_is_no_worse_than_the_end_of_any_epoch() {
    let (rows, labels) = generate_dataset(300, 5, 2, 0.3, 2);
    let score = |variant, epochs| {
        let model = build_textbook_perceptron()
            .variant(variant)
            .max_epochs(epochs)
            .fit(&rows, &labels)
            .unwrap();
        compute_accuracy(&model, &rows, &labels)
    };
    for epochs in 1..=20 {
        let epoch_accuracies = (1..=epochs).map(|epochs| score(Variant::Last, epochs));
        assert!(score(Variant::Pocket, epochs) >= epoch_accuracies.fold(0.0, f64::max));
    }
    assert!((1..=20).any(|epochs| score(Variant::Pocket, epochs) > score(Variant::Last, epochs)));
}

#[test]
fn default_gives_the_last_weights_on_converging_and_the_averaged_on_noise() {
    for (noise, expected_variant) in [(0.0, Variant::Last), (0.3, Variant::Averaged)] {
        let (rows, labels) = generate_dataset(100, 3, 2, noise, 3);
        let model = Perceptron::new().fit(&rows, &labels).unwrap();
        assert_eq!(model.converged(), noise == 0.0);
        assert_eq!(model, Perceptron::new().variant(expected_variant).fit(&rows, &labels).unwrap());
    }
}

/// Integer points in [0, 300)², on either side of 3x + 5y = 1000.
fn generate_half_plane(seed: u64) -> Dataset {
    let mut rng = seeded_rng(seed);
    let point = |_| {
        let (x, y) = (rng.random_range(0..300), rng.random_range(0..300));
        (vec![f64::from(x), f64::from(y)], u32::from(3 * x + 5 * y > 1000))
    };
    (0..1000).map(point).unzip()
}

#[test]
fn default_stays_accurate_where_the_last_and_averaged_weights_are_poor() {
    let find_min_accuracy = |variant| {
        let score = |seed| {
            let (rows, labels) = generate_half_plane(seed);
            let settings =
                build_textbook_perceptron().variant(variant).initial([1.0, 2.0], -1000.0);
            let model = settings.max_epochs(300).fit(&rows[..800], &labels[..800]).unwrap();
            compute_accuracy(&model, &rows[800..], &labels[800..])
        };
        (0..30).map(score).fold(1.0, f64::min)
    };
    let [last, averaged, default] =
        [Variant::Last, Variant::Averaged, Variant::Auto].map(find_min_accuracy);
    assert!(last < 0.8 && averaged < 0.8 && default > 0.9, "{last}, {averaged}, {default}");
}

#[test]
fn rows_far_from_the_origin_are_separated_or_reported_as_not_converged() {
    let (rows, labels) = ([[100.0], [101.0], [102.0], [103.0]], [0, 0, 1, 1]);
    assert!(!Perceptron::new().fit(&rows, &labels).unwrap().converged());
    let converged =
        Perceptron::new().bias_rate(1e4).max_epochs(100_000).fit(&rows, &labels).unwrap();
    assert!(converged.converged());
    assert_eq!(converged.predict(&rows).unwrap(), labels);
}
