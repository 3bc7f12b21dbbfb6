//! Which commands a sandbox has.

use std::sync::{Arc, OnceLock};

use sunaba_process::{Catalog, Command};

/// The engines that a sandbox has only on request.
#[derive(Clone, Copy, Debug, Default)]
pub struct Switches {
    /// `node` and `js-exec`.
    pub javascript: bool,
    /// `python3` and `pip`.
    pub python: bool,
    /// `pytest`, `pdftotext` and the other commands of `sunaba-python-packages`.
    pub python_packages: bool,
}

/// The catalog for `switches`, which is built once.
pub(super) fn get(switches: Switches) -> Arc<Catalog> {
    static CATALOGS: [OnceLock<Arc<Catalog>>; 8] = [const { OnceLock::new() }; 8];
    let Switches { javascript, python, python_packages } = switches;
    let index = usize::from(javascript) | usize::from(python) << 1 | usize::from(python_packages) << 2;
    CATALOGS[index].get_or_init(|| Arc::new(build(switches))).clone()
}

fn build(switches: Switches) -> Catalog {
    let engines: &[(bool, &'static [Command])] = &[
        (true, sunaba_make::COMMANDS),
        (true, sunaba_shell::COMMANDS),
        (true, sunaba_git::COMMANDS),
        #[cfg(feature = "awk")]
        (true, sunaba_awk::COMMANDS),
        #[cfg(feature = "jq")]
        (true, sunaba_jq::COMMANDS),
        #[cfg(feature = "sqlite")]
        (true, sunaba_sqlite::COMMANDS),
        #[cfg(feature = "net")]
        (true, sunaba_net::COMMANDS),
        #[cfg(feature = "js")]
        (switches.javascript, sunaba_js::COMMANDS),
        #[cfg(feature = "python")]
        (switches.python, sunaba_python::COMMANDS),
        #[cfg(feature = "python")]
        (switches.python_packages, sunaba_python::PACKAGE_COMMANDS),
    ];
    tracing::debug!(?switches, "building a command catalog");
    Catalog::new(
        engines.iter().filter(|engine| engine.0).flat_map(|engine| engine.1).chain(sunaba_commands::commands()),
    )
}
