use widemargin_prune::{Method, Mode, Pruner};

use crate::datasets::generate_split_cube;

fn build_pruner() -> Pruner {
    Pruner::new().mode(Mode::Boundary)
}

#[test]
fn boundary_is_kept_and_most_of_the_interior_is_removed() {
    let (rows, labels) = generate_split_cube(20_000, 2);
    let selection = build_pruner().select(&rows, &labels).unwrap();
    let method = Method::Boundary { neighbours: 32, interior_share: 0.05, exact: true };
    assert_eq!(selection.method, method);
    assert!(selection.rate() > 0.85);
    let mut boundary_rows = (0..rows.len()).filter(|&row| (rows[row][0] - 0.5).abs() < 0.01);
    assert!(boundary_rows.all(|row| selection.kept.binary_search(&row).is_ok()));
}

#[test]
fn interior_sample_is_more_uniform_than_a_random_sample() {
    let rows = generate_split_cube(20_000, 2).0;
    let mut cell_counts = [0; 25];
    for row in build_pruner().select(&rows, &[0; 20_000]).unwrap().kept {
        cell_counts[(rows[row][0] * 5.0) as usize * 5 + (rows[row][1] * 5.0) as usize] += 1;
    }
    // A random sample would have a variance near its mean of 40.
    let variance =
        cell_counts.iter().map(|&count| f64::from(count - 40).powi(2)).sum::<f64>() / 25.0;
    assert!(variance < 20.0, "{cell_counts:?}");
}

#[test]
fn representative_weights_preserve_each_class_total() {
    let (rows, labels) = generate_split_cube(5000, 2);
    let weights: Vec<f64> = (0..5000).map(|row| f64::from(row % 4)).collect();
    let selection = build_pruner().select_weighted(&rows, &labels, &weights).unwrap();
    let mut totals = [0.0; 2];
    labels.iter().zip(&weights).for_each(|(&class, weight)| totals[class as usize] += weight);
    for (row, weight) in selection.kept.into_iter().zip(selection.stand_in_weights.unwrap()) {
        assert!(weight >= weights[row] && weights[row] > 0.0);
        totals[labels[row] as usize] -= weight;
    }
    assert_eq!(totals, [0.0; 2]);
}
