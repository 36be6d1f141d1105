//! Designs the cheapest cylindrical tank with round heads that holds 750 cubic feet. Its plates
//! come in sixteenths of an inch.

use std::f64::consts::PI;

use widemargin_pso::{Axis, Error, Evaluation, Pso};

const MIN_CUBIC_INCHES: f64 = 750.0 * 1728.0;

fn evaluate_vessel(x: &[f64]) -> Evaluation {
    let (shell, head, radius, length) = (x[0] / 16.0, x[1] / 16.0, x[2], x[3]);
    let material = 0.6224 * shell * radius * length + 1.7781 * head * radius * radius;
    let welding = shell * shell * (3.1661 * length + 19.84 * radius);
    let volume = PI * radius * radius * (length + 4.0 / 3.0 * radius);
    // Each must be at most zero: both plates withstand the pressure, and the tank is large enough.
    let inequalities =
        [0.0193 * radius - shell, 0.00954 * radius - head, 1.0 - volume / MIN_CUBIC_INCHES];
    Evaluation::constrained(material + welding, inequalities)
}

fn main() -> Result<(), Error> {
    let (plate, inches) = (Axis::integer(1..=99), Axis::linear(10.0..=200.0));
    let best = Pso::new([plate, plate, inches, inches]).minimize(evaluate_vessel)?;

    let x = &best.point;
    println!("shell {}/16 in, heads {}/16 in", x[0], x[1]);
    println!("radius {:.3} in, length {:.3} in", x[2], x[3]);
    println!("cost {:.2}", best.cost);
    Ok(())
}
