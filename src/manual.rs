//! Lets a unit test hold a part of the manual to a table in the code. `XELOWER_WRITE_DOCS=1` rewrites the part.

use std::{fs, path::Path};

/// Expects `text` between the page's lines `<!-- generated: NAME -->` and `<!-- end -->`.
pub fn expect_section(page: &str, name: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page);
    let (old, start, end) =
        (fs::read_to_string(&path).unwrap(), format!("<!-- generated: {name} -->\n"), "<!-- end -->");
    let (before, rest) = old.split_once(&start).unwrap();
    let (written, after) = rest.split_once(end).unwrap();
    if std::env::var_os("XELOWER_WRITE_DOCS").is_some() {
        return fs::write(path, format!("{before}{start}{text}{end}{after}")).unwrap();
    }
    assert_eq!(written, text, "run `XELOWER_WRITE_DOCS=1 cargo test --lib manual`");
}
