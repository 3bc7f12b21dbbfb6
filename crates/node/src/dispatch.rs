//! Which function serves each method. The types hold each one to the parameters and the reply of its method.

use sunaba_backend::{Error, Result};
use sunaba_protocol::{Call, Message, Nothing};

use crate::request::Request;
use crate::{engine, files, jobs, open, state, transfer};

pub fn serve(request: &mut Request, call: Call) -> Result<Message> {
    match call {
        Call::Exec(_) => Err(Error::internal("a script cannot run on the JavaScript thread")),

        Call::ReadFile(call) => call.answer(|at| Ok(request.backend()?.read_file(&at.path)?.into())),
        Call::WriteFile(call) => call.answer(|params| files::write(request, params)),
        Call::Stat(call) => call.answer(|at| request.backend()?.stat(&at.path)),
        Call::Lstat(call) => call.answer(|at| request.backend()?.lstat(&at.path)),
        Call::ReadDir(call) => call.answer(|at| files::list(request, &at.path)),
        Call::Mkdir(call) => call.answer(|at| request.backend()?.mkdir(&at.path, at.recursive == Some(true))),
        Call::Remove(call) => call.answer(|params| files::remove(request, params)),
        Call::Rename(call) => call.answer(|names| request.backend()?.rename(&names.from, &names.to)),
        Call::Chmod(call) => call.answer(|at| request.backend()?.chmod(&at.path, at.mode)),
        Call::SetTimes(call) => call.answer(|params| files::set_times(request, params)),
        Call::Symlink(call) => call.answer(|link| request.backend()?.symlink(&link.target, &link.path)),
        Call::Link(call) => call.answer(|link| request.backend()?.link(&link.target, &link.path)),
        Call::ReadLink(call) => call.answer(|at| request.backend()?.read_link(&at.path)),
        Call::RealPath(call) => call.answer(|at| request.backend()?.real_path(&at.path)),

        Call::Push(call) => call.answer(|params| transfer::push(request, &params)),
        Call::Pull(call) => call.answer(|params| transfer::pull(request, &params)),

        Call::StartJob(call) => call.answer(|params| jobs::start(request, params)),
        Call::JobStatus(call) => call.answer(|job| request.sandbox()?.jobs.status(&job.label).map(jobs::receipt)),
        Call::CancelJob(call) => call.answer(|job| request.sandbox()?.jobs.cancel(&job.label).map(jobs::receipt)),
        Call::AwaitJob(call) => call.answer(|params| jobs::wait(request, &params)),
        Call::ListJobs(call) => call.answer(|Nothing {}| jobs::list(request)),
        Call::JobLogs(call) => call.answer(|params| jobs::logs(request, params)),

        Call::OpenLocal(call) => call.answer(|params| open::local(request, params)),
        Call::OpenNative(call) => call.answer(|params| open::native(request, params)),
        Call::Capabilities(call) => call.answer(|Nothing {}| Ok(request.backend()?.capabilities())),
        Call::Commands(call) => call.answer(|Nothing {}| open::commands(request)),
        Call::Mount(call) => call.answer(|params| open::mount(request, params)),
        Call::CloseShell(call) => {
            call.answer(|shell| request.sandbox().map(|open| drop(open.shells.lock().remove(&shell))))
        }
        Call::Close(call) => call.answer(|Nothing {}| open::close(request)),

        Call::Snapshot(call) => call.answer(|Nothing {}| Ok(state::of(request)?.capture().encode().into())),
        Call::Changes(call) => call.answer(|Nothing {}| state::changes(request)),
        Call::ApplyChanges(call) => call.answer(|chosen| state::of(request)?.apply_changes(chosen.paths.as_deref())),
        Call::DiscardChanges(call) => {
            call.answer(|chosen| state::of(request)?.discard_changes(chosen.paths.as_deref()))
        }

        Call::SetLimits(call) => call.answer(|limits| Ok(engine::set_limits(&limits))),
        Call::Usage(call) => call.answer(|Nothing {}| Ok(engine::usage())),
        Call::HoldMemory(call) => call.answer(|bytes| Ok(engine::hold_memory(bytes))),
        Call::IsIncomplete(call) => call.answer(|script| Ok(sunaba_shell::is_incomplete(script.as_bytes()))),
    }
}
