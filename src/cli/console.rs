//! Standard error: messages, with colour and a sign of progress on a terminal only.
//!
//! Failures to write are ignored, since there is nowhere left to report them.

use std::{
    io::{IsTerminal, Write, stderr},
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

/// The labels that open a line of a diagnostic, with their terminal styles.
const STYLES: &[(&str, &str)] = &[("error:", "1;31"), ("warning:", "1;33"), ("  note:", "1"), ("  help:", "1;36")];
const ERASE_LINE: &str = "\r\x1b[K";

static SHOWS_PROGRESS: AtomicBool = AtomicBool::new(false);

fn is_capable_terminal() -> bool {
    stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb")
}

/// Prints whole lines.
pub fn print(text: &str) {
    end_progress();
    let in_colour = is_capable_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let text = if in_colour { text.lines().map(coloured).collect() } else { format!("{text}\n") };
    _ = stderr().write_all(text.as_bytes());
}

fn coloured(line: &str) -> String {
    let styled = |&(label, style)| Some(format!("\x1b[{style}m{label}\x1b[0m{}\n", line.strip_prefix(label)?));
    STYLES.iter().find_map::<String, _>(|entry: &(&str, &str)| styled(entry)).unwrap_or_else(|| format!("{line}\n"))
}

/// Shows what is taking time, on a line that the next message replaces.
pub fn show_progress(stage: &str, elapsed: Duration) {
    if is_capable_terminal() {
        SHOWS_PROGRESS.store(true, Ordering::Relaxed);
        _ = write!(stderr(), "{ERASE_LINE}{stage:.60}... {} s", elapsed.as_secs());
    }
}

pub fn end_progress() {
    if SHOWS_PROGRESS.swap(false, Ordering::Relaxed) {
        _ = stderr().write_all(ERASE_LINE.as_bytes());
    }
}
