//! Splits the comment between `/*!` and `!*/` into its sections of `key: value` lines.

use anyhow::{Context, Result};

#[derive(Clone, Default)]
pub struct Section(Vec<(String, String)>);

impl Section {
    pub fn all<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |entry| entry.0 == key).map(|entry| entry.1.as_str())
    }

    /// The last value, so that a test's own hides the one that it inherits.
    pub fn get<'a>(&'a self, key: &'a str) -> Option<&'a str> {
        self.all(key).last()
    }
}

/// The `[config]` section, and each `[test]` section on top of a copy of it.
pub fn parse(source: &str) -> Result<(Section, Vec<Section>)> {
    let comment = source.split_once("/*!").and_then(|(_, rest)| rest.split_once("!*/"));
    let lines = comment.context("no piglit header")?.0.lines();
    let lines: Vec<_> = lines.filter_map(|line| line.split('#').next()).map(str::trim).collect();

    let (mut config, mut tests) = (Section::default(), Vec::new());
    for line in lines.join("\n").replace("\\\n", " ").lines() {
        if line == "[test]" {
            tests.push(config.clone());
        } else if let Some((key, value)) = line.split_once(':') {
            let section = tests.last_mut().unwrap_or(&mut config);
            section.0.push((key.trim().to_owned(), value.trim().to_owned()));
        }
    }
    Ok((config, tests))
}
