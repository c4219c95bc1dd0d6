//! Shrinks a failing program, in any language with braces, by dropping lines and blocks.

use std::ops::Range;

/// The smallest text found, in at most `tries` calls, for which `still_fails` holds.
pub fn reduce(text: &str, mut tries: usize, mut still_fails: impl FnMut(&str) -> bool) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    loop {
        let before = lines.len();
        // Large pieces go first. Among equals the later one does, since it may use what an earlier one declares.
        let mut pieces = pieces(&lines);
        pieces.sort_by_key(|piece| std::cmp::Reverse((piece.len().ilog2(), piece.start)));
        let mut kept = vec![true; lines.len()];
        for piece in pieces {
            if tries == 0 || !kept[piece.start] {
                continue;
            }
            tries -= 1;
            let mut fewer = kept.clone();
            fewer[piece].fill(false);
            if still_fails(&chosen(&lines, &fewer).join("\n")) {
                kept = fewer;
            }
        }
        lines = chosen(&lines, &kept);
        if lines.len() == before {
            return lines.join("\n") + "\n";
        }
    }
}

fn chosen<'a>(lines: &[&'a str], kept: &[bool]) -> Vec<&'a str> {
    lines.iter().zip(kept).filter(|(_, kept)| **kept).map(|(line, _)| *line).collect()
}

/// Each balanced line, and each block with the line that opens it.
fn pieces(lines: &[&str]) -> Vec<Range<usize>> {
    let (mut pieces, mut open) = (Vec::new(), Vec::new());
    for (at, line) in lines.iter().map(|line| line.trim()).enumerate() {
        match line.matches('{').count().cmp(&line.matches('}').count()) {
            // A brace on a line of its own belongs to the line before.
            std::cmp::Ordering::Greater => open.push(if line == "{" { at.saturating_sub(1) } else { at }),
            std::cmp::Ordering::Less => pieces.extend(open.pop().map(|start| start..at + 1)),
            std::cmp::Ordering::Equal if !line.starts_with('}') => pieces.push(at..at + 1),
            std::cmp::Ordering::Equal => {}
        }
    }
    pieces
}

#[test]
fn keeps_only_what_the_failure_needs() {
    let text = "let a;\nif x {\n  one;\n  bad(a);\n} else {\n  two;\n}\nloop {\n  three;\n}\n";
    let fails = |text: &str| text.contains("bad(a)") && text.contains("let a");
    assert_eq!(reduce(text, 100, fails), "let a;\nif x {\n  bad(a);\n} else {\n}\n");
    assert_eq!(reduce(text, 0, fails), text);
}
