//! Each module uses only those below it in the table of `docs/architecture.md`.

use std::path::Path;

/// `Value::Object` holds the Java objects that only scripts make.
const UPWARD: (&str, &str) = ("src/document/value.rs", "painless");
/// An input knows no output, although outputs stand below it.
const KEPT_APART: (&str, &str) = ("inputs", "outputs");

/// The modules in the first column of the table, from the top.
fn layers() -> Vec<String> {
    let page = std::fs::read_to_string("docs/architecture.md").unwrap();
    let table = page.split("\n## Layers\n").nth(1).unwrap().split("\n## ").next().unwrap();
    let cells = table.lines().filter_map(|row| row.strip_prefix("| `")?.split('|').next());
    cells.flat_map(|cell| cell.split('`').step_by(2)).map(String::from).collect()
}

/// The modules that `file` names, outside its tests.
fn imports(file: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(file).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let depth = file.components().count() - 1 - usize::from(file.ends_with("mod.rs"));
    let name =
        |rest: &str| rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap().to_owned();
    let in_braces = |rest: &str| rest.split('}').next().unwrap().split(',').map(|part| name(part.trim())).collect();
    let roots = ["crate::".to_owned(), "super::".repeat(depth)];
    let rests = roots.iter().flat_map(|root| code.split(root.as_str()).skip(1));
    rests.flat_map(|rest| rest.strip_prefix('{').map_or_else(|| vec![name(rest)], in_braces)).collect()
}

#[test]
fn no_layer_imports_from_above_it() {
    let (layers, mut wrong, mut checked) = (layers(), Vec::new(), 0);
    let height = |module: &str| layers.iter().position(|layer| layer == module);
    for file in crate::catalog::files::walk(Path::new("src")).unwrap() {
        let module = Path::new(file.iter().nth(1).unwrap()).file_stem().unwrap().to_str().unwrap();
        let is_test = ["tests.rs", "fuzz.rs"].iter().any(|name| file.ends_with(name)) || module == "unit_tests";
        if file.extension().is_none_or(|end| end != "rs") || is_test || ["lib", "main"].contains(&module) {
            continue;
        }
        let own = height(module).unwrap_or_else(|| panic!("docs/architecture.md has no row for {module}"));
        for import in imports(&file) {
            checked += 1;
            let is_upward =
                height(&import).is_some_and(|theirs| theirs < own) && (file.to_str().unwrap(), &*import) != UPWARD;
            if is_upward || (module, &*import) == KEPT_APART {
                wrong.push(format!("{} uses {import}", file.display()));
            }
        }
    }
    assert!(checked > 500 && wrong.is_empty(), "{}", wrong.join("\n"));
}
