use widemargin_prune::{Mode, Pruner, Rows, Search};

#[test]
fn invalid_settings_are_named_with_their_values() {
    let density = Pruner::new;
    let boundary = || Pruner::new().mode(Mode::Boundary);
    let cases = [
        (density().epsilon(-0.5), "epsilon is -0.5, but must be finite and at least 0"),
        (density().epsilon(f64::NAN), "epsilon is NaN"),
        (density().min_pts(0), "min_pts is 0"),
        (density().low_pts(0), "low_pts is 0"),
        (density().min_pts(5).low_pts(9), "low_pts is 9, but must be at most min_pts, which is 5"),
        (density().low_pts(9), "low_pts is 9, but must be at most min_pts, which is 4"),
        (density().neighbours(8), "neighbours is set, but has no effect in density mode"),
        (boundary().epsilon(1.0), "epsilon is set, but has no effect in boundary mode"),
        (boundary().neighbours(0), "neighbours is 0"),
        (boundary().interior_fraction(1.5), "interior_fraction is 1.5"),
        (density().search(Search::Tree), "up to 16 features, but the rows have 17"),
    ];
    for (pruner, expected) in cases {
        let message = pruner.select(&[[0.0; 17], [1.0; 17]], &[0, 1]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn extreme_settings_are_valid() {
    let rows: Vec<[f64; 1]> = (0..100).map(|row| [f64::from(row)]).collect();
    for search in [Search::Scan, Search::Tree] {
        let count_kept = |pruner: Pruner| {
            let pruner = pruner.search(search);
            pruner.estimate(&rows, &[0; 100], None).unwrap();
            pruner.select(&rows, &[0; 100]).unwrap().kept.len()
        };
        assert_eq!(count_kept(Pruner::new().min_pts(usize::MAX)), 100);
        assert_eq!(count_kept(Pruner::new().epsilon(0.0)), 100);
        assert_eq!(count_kept(Pruner::new().epsilon(f64::MAX)), 7);
        assert_eq!(count_kept(Pruner::new().mode(Mode::Boundary).neighbours(usize::MAX)), 5);
    }
}

#[test]
fn invalid_data_is_an_error_that_names_the_location() {
    let get_message = |rows: &[f64], labels: &[u32], weights: &[f64]| {
        let rows = Rows::dense(rows, 1).unwrap();
        Pruner::new().select_weighted(&rows, labels, weights).unwrap_err().to_string()
    };
    assert_eq!(get_message(&[], &[], &[]), "there are no rows");
    assert_eq!(get_message(&[1.0, 2.0], &[0], &[1.0; 2]), "there are 2 rows but 1 labels");
    assert_eq!(get_message(&[1.0, 2.0], &[0, 1], &[0.0; 2]), "every row has a weight of zero");
    assert!(get_message(&[1.0, 1e200], &[0, 1], &[1.0; 2]).starts_with("row 1, feature 0: 1e200"));
}
