//! The progress bar, which only a terminal is shown.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressState, ProgressStyle};

use crate::cli::Global;

const TEMPLATE: &str = "{prefix} [{wide_bar}] {pos}/{len}  {rate}, {eta} left {msg}";
/// Work that is over sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

pub(crate) struct Bar(Option<(ProgressBar, Instant)>);

impl Bar {
    pub(crate) fn new(verb: &'static str, total: usize, global: &Global) -> Self {
        let target = ProgressDrawTarget::stderr();
        // The dialogue of `--verbose` would tear it.
        if global.quiet || global.verbose || target.is_hidden() {
            return Self::hidden();
        }
        let style = ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar());
        let style =
            style.progress_chars("=> ").with_key("rate", |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                let _ = out.write_str(&rate(state.per_sec()));
            });
        let bar = ProgressBar::with_draw_target(Some(total as u64), ProgressDrawTarget::hidden());
        Self(Some((bar.with_style(style).with_prefix(verb).with_finish(ProgressFinish::AndClear), Instant::now())))
    }

    pub(super) fn hidden() -> Self {
        Self(None)
    }

    pub(crate) fn advance(&self) {
        self.shown().inspect(|bar| bar.inc(1));
    }

    /// Draws the bar again, with `note` at its end.
    pub(super) fn refresh(&self, note: String) {
        if let Some(bar) = self.shown() {
            bar.set_message(note);
        }
    }

    /// Takes the bar away while `print` writes to the terminal.
    pub(crate) fn above(&self, print: impl FnOnce()) {
        match &self.0 {
            Some((bar, _)) => bar.suspend(print),
            None => print(),
        }
    }

    fn shown(&self) -> Option<&ProgressBar> {
        let (bar, start) = self.0.as_ref()?;
        if start.elapsed() > PATIENCE && bar.is_hidden() {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        Some(bar)
    }
}

/// In the units of `--rate`.
fn rate(per_second: f64) -> String {
    match per_second {
        2.0.. => format!("{per_second:.0}/s"),
        0.033.. => format!("{:.0}/m", per_second * 60.0),
        _ => format!("{:.0}/h", per_second * 3600.0),
    }
}
