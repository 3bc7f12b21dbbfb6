//! Turns text into code: the library's files, users' scripts, and ES modules.

use std::sync::OnceLock;

use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::{Ctx, Exception, Function, Module, Object, Promise, Result, Value};

use super::call::well_formed;
use super::native;
use super::raw::Script;

/// Each file of `lib/` by its path without the extension, in order.
const LIBRARY: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

static BYTECODE: [OnceLock<Vec<u8>>; LIBRARY.len()] = [const { OnceLock::new() }; LIBRARY.len()];

pub(super) fn install(native: &Object<'_>) -> Result<()> {
    let ctx = native.ctx();
    native.set("library", Function::new(ctx.clone(), library)?)?;
    native.set("compile", Function::new(ctx.clone(), compile)?)?;
    native.set("runModule", Function::new(ctx.clone(), run_module)?)?;
    native.set("checkModule", Function::new(ctx.clone(), check_module)?)
}

/// A file of the library, as a function of `require`, `module` and `native`.
pub(super) fn library(ctx: Ctx<'_>, name: String) -> Result<Function<'_>> {
    let Ok(index) = LIBRARY.binary_search_by_key(&name.as_str(), |file| file.0) else {
        return Err(Exception::throw_reference(&ctx, &format!("the library has no file {name}")));
    };
    let bytecode = match BYTECODE[index].get() {
        Some(bytecode) => bytecode,
        None => {
            let source = format!("(function (require, module, native) {{{}\n}})", LIBRARY[index].1);
            let bytecode = Script::compile(&ctx, source, &format!("node:{name}"), true)?.to_bytecode()?;
            BYTECODE[index].get_or_init(|| sunaba_meter::exempt(|| bytecode.clone()))
        }
    };
    // SAFETY: this process wrote the bytecode, just above.
    unsafe { Script::from_bytecode(&ctx, bytecode) }?.run()?.get()
}

/// Parses a script, and gives a function that runs it.
fn compile<'js>(ctx: Ctx<'js>, source: rquickjs::String<'js>, name: String) -> Result<Value<'js>> {
    Script::compile(&ctx, well_formed(&source)?, &name, false)?.to_function()
}

/// Parses `{ source, meta }` as a module, and loads what it imports.
fn declare<'js>(ctx: Ctx<'js>, name: &str, description: &Object<'js>) -> Result<Module<'js>> {
    let source = well_formed(&description.get("source")?)?;
    let module = Module::declare(ctx, name, source)?;
    let meta = module.meta()?;
    for property in description.get::<_, Object>("meta")?.props::<String, Value>() {
        let (key, value) = property?;
        meta.set(key, value)?;
    }
    Ok(module)
}

fn run_module<'js>(ctx: Ctx<'js>, name: String, description: Object<'js>) -> Result<Promise<'js>> {
    declare(ctx, &name, &description)?.eval().map(|(_, evaluation)| evaluation)
}

fn check_module<'js>(ctx: Ctx<'js>, name: String, description: Object<'js>) -> Result<()> {
    declare(ctx, &name, &description).map(drop)
}

/// Passes the engine's questions about imports to `native.resolve` and `native.load`.
pub(super) struct Hooks;

impl Resolver for Hooks {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        base: &str,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> Result<String> {
        native(ctx)?.get::<_, Function>("resolve")?.call((name, base))
    }
}

impl Loader for Hooks {
    fn load<'js>(&mut self, ctx: &Ctx<'js>, name: &str, _: Option<ImportAttributes<'js>>) -> Result<Module<'js>> {
        declare(ctx.clone(), name, &native(ctx)?.get::<_, Function>("load")?.call((name,))?)
    }
}
