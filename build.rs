//! Takes two things from the sources of dependencies: the user-agent rules, and PCRE2.

use std::env::var;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value as Json;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let arguments = ["metadata", "--format-version=1", "--filter-platform", &var("TARGET")?];
    let output = Command::new(var("CARGO")?).args(arguments).output()?;
    if !output.status.success() {
        return Err(format!("cargo metadata failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    let metadata: Json = serde_json::from_slice(&output.stdout)?;

    // The package ships these rules, but does not export them.
    let rules = folder_of("ua-parser", &metadata)?.join("uap-core/regexes.yaml");
    println!("cargo::rerun-if-changed={}", rules.display());
    println!("cargo::rustc-env=USER_AGENT_RULES={}", rules.display());

    if pcre2_sys_takes_the_system_library() {
        build_pcre2(&folder_of("pcre2-sys", &metadata)?.join("upstream"))?;
    }
    Ok(())
}

fn folder_of(name: &str, metadata: &Json) -> Outcome<PathBuf> {
    let package = metadata["packages"].as_array().into_iter().flatten().find(|package| package["name"] == name);
    let folder = package.and_then(|package| Path::new(package["manifest_path"].as_str()?).parent());
    Ok(folder.ok_or_else(|| format!("cargo did not find {name}"))?.into())
}

/// Only a variable in the user's environment would stop it, and a package cannot set one for its dependencies.
fn pcre2_sys_takes_the_system_library() -> bool {
    println!("cargo::rerun-if-env-changed=PCRE2_SYS_STATIC");
    var("PCRE2_SYS_STATIC").as_deref() != Ok("1")
        && pkg_config::Config::new().cargo_metadata(false).probe("libpcre2-8").is_ok()
}

/// Builds the copy that `pcre2-sys` ships, since what a pattern matches depends on the version of the library.
fn build_pcre2(source: &Path) -> Outcome<()> {
    const INCLUDED_BY_OTHERS: [&str; 3] = ["pcre2_jit_match.c", "pcre2_jit_misc.c", "pcre2_ucptables.c"];
    const SWITCHES: [&str; 8] = [
        "HAVE_CONFIG_H",
        "HAVE_MEMMOVE",
        "HAVE_STDLIB_H",
        "PCRE2_STATIC",
        "STDC_HEADERS",
        "SUPPORT_JIT",
        "SUPPORT_PCRE2_8",
        "SUPPORT_UNICODE",
    ];
    let mut build = cc::Build::new();
    for switch in SWITCHES {
        build.define(switch, "1");
    }
    for entry in source.join("src").read_dir()? {
        let file = entry?.path();
        if file.extension().is_some_and(|end| end == "c") && !INCLUDED_BY_OTHERS.iter().any(|name| file.ends_with(name))
        {
            build.file(file);
        }
    }
    build.define("PCRE2_CODE_UNIT_WIDTH", "8").includes(["src", "deps", "include"].map(|folder| source.join(folder)));
    // With every symbol defined here, the linker takes none from the system's library, and leaves that out.
    Ok(build.warnings(false).link_lib_modifier("+whole-archive").try_compile("bundled_pcre2")?)
}
