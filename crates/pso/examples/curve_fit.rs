//! Fits a damped oscillation to measurements. Every wrong frequency is a local minimum, so a
//! gradient method alone would need a good guess.

use std::f64::consts::PI;
use std::ops::ControlFlow;

use widemargin_pso::{Axis, Error, Pso};

const NAMES: [&str; 4] = ["amplitude", "decay", "frequency", "phase"];

fn evaluate_model(parameters: &[f64], t: f64) -> f64 {
    let [amplitude, decay, frequency, phase] = std::array::from_fn(|index| parameters[index]);
    amplitude * (-decay * t).exp() * (2.0 * PI * frequency * t + phase).cos()
}

fn main() -> Result<(), Error> {
    let true_parameters = [2.5, 0.3, 1.7, 0.8];
    // Measurements, rounded to two decimals.
    let measure = |t| (100.0 * evaluate_model(&true_parameters, t)).round() / 100.0;
    let data: Vec<_> = (0..200).map(|i| f64::from(i) / 40.0).map(|t| (t, measure(t))).collect();

    let axes = [
        Axis::linear(0.0..=10.0),
        Axis::log(0.01..=10.0),
        Axis::log(0.1..=10.0),
        Axis::linear(-PI..=PI),
    ];
    let fit = Pso::new(axes).start()?.run(
        |candidate| {
            let mut squared_error = 0.0;
            for &(t, y) in &data {
                squared_error += (evaluate_model(&candidate, t) - y).powi(2);
                // The sum can only grow, so this point cannot improve on its cutoff.
                if squared_error >= candidate.to_beat {
                    break;
                }
            }
            squared_error
        },
        |_| ControlFlow::Continue(()),
    )?;

    for ((name, fitted), expected) in NAMES.iter().zip(&fit.point).zip(true_parameters) {
        println!("{name:<10} {fitted:.4}  (true value {expected})");
    }
    println!("sum of squares {:.5} after {} evaluations", fit.cost, fit.evaluations);
    Ok(())
}
