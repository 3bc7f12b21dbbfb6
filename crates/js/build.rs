//! Lists the files of `lib/`, so that they are compiled into the crate.

#![allow(clippy::disallowed_methods, reason = "this runs at build time, not in a sandbox")]

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

fn collect(directory: &Path, prefix: &str, found: &mut Vec<(String, String)>) -> io::Result<()> {
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            collect(&entry.path(), &format!("{name}/"), found)?;
        } else if let Some((stem, extension @ ("js" | "json"))) = name.rsplit_once('.') {
            found.push((stem.to_owned(), extension.to_owned()));
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=lib");
    println!("cargo::rerun-if-changed=vendor/build.mjs");
    println!("cargo::rerun-if-changed=vendor/package-lock.json");
    if !std::process::Command::new("node").arg("vendor/build.mjs").status()?.success() {
        return Err("vendor/build.mjs failed".into());
    }
    let mut files = Vec::new();
    collect(&Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("lib"), "", &mut files)?;
    files.sort();
    let mut table = String::new();
    for (name, extension) in &files {
        let prefix = if extension == "json" { "module.exports = " } else { "" };
        let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/lib/{name}.{extension}")"#);
        writeln!(table, "({name:?}, concat!({prefix:?}, include_str!({path}))),")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("library.rs"), format!("&[{table}]"))?)
}
