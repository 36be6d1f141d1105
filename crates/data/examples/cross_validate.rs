//! Cross-validates a nearest-neighbour rule with and without scaling.

use widemargin_data::folds::stratified;
use widemargin_data::metrics::Confusion;
use widemargin_data::{AsRows, Classes, DataError, Row, Scaler, Scaling};

fn squared_distance(a: Row, b: Row) -> f64 {
    (0..2).map(|feature| (a.get(feature) - b.get(feature)).powi(2)).sum()
}

fn main() -> Result<(), DataError> {
    // Height in metres decides the class. Income says nothing, but its numbers are far larger.
    let person = |i: u32| [1.5 + f64::from(i) / 400.0, f64::from(i * i * 7919 % 90_001)];
    let people: Vec<[f64; 2]> = (0..200).map(person).collect();
    let labels = people.iter().map(|[height, _]| if *height < 1.75 { "short" } else { "tall" });
    let (classes, truth) = Classes::encode(&Vec::from_iter(labels))?;
    let rows = people.as_rows()?;

    for scaling in [Scaling::None, Scaling::MinMax] {
        let mut predicted = vec![0; rows.len()];
        for split in stratified(&truth, None, 5, 0)? {
            let scaled =
                Scaler::fit(scaling, &rows.select(&split.train), None)?.transform(&rows)?;
            for &row in &split.test {
                let distance = |other: usize| squared_distance(scaled.row(row), scaled.row(other));
                let others = split.train.iter().copied();
                let nearest = others.min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
                predicted[row] = nearest.map_or(0, |nearest| truth[nearest]);
            }
        }
        let confusion = Confusion::new(classes.len(), &truth, &predicted, None)?;
        println!("{scaling:?}: accuracy {:.3}", confusion.accuracy());
    }
    Ok(())
}
