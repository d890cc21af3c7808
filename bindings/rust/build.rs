//! Compiles libburnish from every file that fits the patterns of its CMakeLists.txt.

use std::path::{Path, PathBuf};

/// Those of crypto/cmake/target.cmake, and a test keeps them so.
const CODE_OPTIONS: [&str; 6] = [
    "-fno-jump-tables",
    "-mstringop-strategy=libcall",
    "-ffixed-x18",
    "-fstack-clash-protection",
    "-fcf-protection=full",
    "-mbranch-protection=bti",
];

fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing = folder.read_dir().into_iter().flatten();
    let mut paths: Vec<_> = listing.map(|entry| entry.expect("a folder of sources").path()).collect();
    paths.sort();
    paths
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut paths = entries(folder);
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths
}

/// `root/*/below/*.extension`
fn of_each_family(root: &str, below: &str, extension: &str) -> Vec<PathBuf> {
    entries(Path::new(root)).iter().flat_map(|family| files(&family.join(below), extension)).collect()
}

/// common/target.h decides, so that the C and the list of files cannot disagree.
fn instruction_set(build: &cc::Build) -> Option<&'static str> {
    let macros = build.clone().flag("-dM").file("native/src/common/target.h").expand();
    let macros = String::from_utf8_lossy(&macros);
    ["x86_64", "aarch64", "riscv64", "armv7"]
        .into_iter()
        .find(|name| macros.contains(&format!("#define BURNISH_{} 1", name.to_uppercase())))
}

fn main() {
    println!("cargo::rerun-if-changed=native");
    let mut build = cc::Build::new();
    // The library's use of the stack is measured at this level, so a debug profile gets it too.
    build.opt_level(2).includes(["native/include", "native/src"]).warnings(false);

    if let Some(name) = instruction_set(&build) {
        let mut kernels = build.clone();
        kernels.flag("-include").flag("native/src/common/assembly.h");
        build.objects(kernels.files(of_each_family("native/tuned", name, "S")).compile_intermediates());
        build.files(of_each_family("native/src", name, "c"));
    }
    for option in CODE_OPTIONS {
        build.flag_if_supported(option);
    }
    build.files(of_each_family("native/src", "", "c")).files(files(Path::new("native/common"), "c"));
    build.std("c11").flag("-fvisibility=hidden").compile("burnish");
}
