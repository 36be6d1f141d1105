//! Output that differs between a terminal and a pipe.

use crate::assertions::assert_contains_all;
use crate::datasets::generate_disc;
use crate::sandbox::{Sandbox, is_installed};

const ESCAPE: char = '\u{1b}';
/// A search that runs long enough for a progress bar.
const SLOW_COMMAND: &str =
    "widemargin fit disc --effort fast --search random --trials 100000 --exhaustive --time-limit 1";

fn run_in_terminal(sandbox: &Sandbox, line: &str) -> String {
    sandbox.run_ok(&format!("TERM=xterm script --quiet --return --command '{line}' /dev/null"))
}

#[test]
fn progress_bar_appears_only_in_terminal() {
    let sandbox = Sandbox::with_files([("disc", &generate_disc(300, 1))]);
    let piped = sandbox.run(SLOW_COMMAND);
    assert_eq!(piped.stderr.lines().count(), 1, "{}", piped.stderr);
    assert!(!(piped.stdout + &piped.stderr).contains([ESCAPE, '\r']));
    if is_installed("script") {
        assert_contains_all(&run_in_terminal(&sandbox, SLOW_COMMAND), &["Searching", "%"]);
        assert!(
            !run_in_terminal(&sandbox, &format!("{SLOW_COMMAND} --quiet")).contains("Searching")
        );
    }
}

#[test]
fn no_color_output_has_no_control_codes_even_from_user_data() {
    if !is_installed("script") {
        return;
    }
    let data =
        generate_disc(60, 1).replace("out", "\u{1b}[2Jout").replace("noise", "\u{1b}]0;title\u{7}");
    let sandbox = Sandbox::with_files([("data", &data)]);
    assert_contains_all(
        &run_in_terminal(&sandbox, "widemargin fit data --effort fast -m m"),
        &["\u{1b}[1mData"],
    );
    for command in [
        "fit data -c 1 -g 1 --importances",
        "fit data -c 1 -g 1 --json",
        "inspect data",
        "inspect m",
        "predict m data",
        "export m",
        "prune data -o kept",
    ] {
        let screen = run_in_terminal(&sandbox, &format!("NO_COLOR=1 widemargin {command}"));
        assert!(
            screen.contains("[2Jout") && !screen.contains([ESCAPE, '\u{7}']),
            "{command}: {screen}"
        );
    }
}

#[test]
fn bash_completes_commands_and_flags() {
    let script = "source <(widemargin completions bash); COMP_WORDS=(widemargin fit --prob); \
                    COMP_CWORD=2; _widemargin widemargin --prob fit; echo ${COMPREPLY[@]}";
    assert_eq!(Sandbox::with_files([]).run_ok(script), "--probabilities\n");
}
