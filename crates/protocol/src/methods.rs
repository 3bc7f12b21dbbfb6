//! The methods that JavaScript can call. A request also names a sandbox by its number, and may bring bytes.

use crate::*;

methods! {
    /// What the addon serves itself.
    pub enum Call {
        "exec" => Exec(ExecParams) -> ExecReply, with OutputEvent;

        "fs.readFile" => ReadFile(AtPath) -> OnlyBytes;
        "fs.writeFile" => WriteFile(WriteParams) -> ();
        "fs.stat" => Stat(AtPath) -> Metadata;
        "fs.lstat" => Lstat(AtPath) -> Metadata;
        "fs.readdir" => ReadDir(AtPath) -> Pages<(String, FileKind)>;
        "fs.mkdir" => Mkdir(MkdirParams) -> ();
        "fs.rm" => Remove(RemoveParams) -> ();
        "fs.rename" => Rename(RenameParams) -> ();
        "fs.chmod" => Chmod(ChmodParams) -> ();
        "fs.utimes" => SetTimes(TimesParams) -> ();
        "fs.symlink" => Symlink(LinkParams) -> ();
        "fs.link" => Link(LinkParams) -> ();
        "fs.readlink" => ReadLink(AtPath) -> String;
        "fs.realpath" => RealPath(AtPath) -> String;

        "transfer.push" => Push(TransferParams) -> TransferReport, with TransferProgress;
        "transfer.pull" => Pull(TransferParams) -> TransferReport, with TransferProgress;

        /// Gives the label.
        "jobs.start" => StartJob(StartParams) -> String;
        "jobs.status" => JobStatus(Labelled) -> WireReceipt;
        "jobs.cancel" => CancelJob(Labelled) -> WireReceipt;
        "jobs.wait" => AwaitJob(WaitParams) -> WireReceipt;
        "jobs.list" => ListJobs(Nothing) -> Pages<WireReceipt>;
        /// With stdout and stderr.
        "jobs.logs" => JobLogs(LogsParams) -> Attached<LogPosition, [String; 2]>;

        /// Gives the working directory.
        "sandbox.openLocal" => OpenLocal(LocalParams) -> String;
        "sandbox.openNative" => OpenNative(NativeParams) -> NativeFacts;
        "sandbox.capabilities" => Capabilities(Nothing) -> Capabilities;
        "sandbox.commands" => Commands(Nothing) -> Vec<CommandInfo>;
        "sandbox.mount" => Mount(MountParams) -> ();
        /// Takes the shell's number.
        "sandbox.closeShell" => CloseShell(u32) -> ();
        "sandbox.close" => Close(Nothing) -> ();

        "state.snapshot" => Snapshot(Nothing) -> OnlyBytes;
        "state.changes" => Changes(Nothing) -> Pages<Change>;
        "state.apply" => ApplyChanges(ChangeSelection) -> AppliedChanges;
        "state.discard" => DiscardChanges(ChangeSelection) -> ();

        /// Gives those that were in force.
        "engine.setLimits" => SetLimits(NewLimits) -> LimitsInForce;
        "engine.usage" => Usage(Nothing) -> ProcessUsage;
        /// Sets the bytes that this thread uses outside the engine, and says whether the process's limit has room.
        "engine.holdMemory" => HoldMemory(u64) -> bool;
        /// Whether a script needs more lines.
        "engine.isIncomplete" => IsIncomplete(String) -> bool;
    }
}

methods! {
    /// What only an addon with the remote backends serves.
    pub enum RemoteCall {
        "remote.create" => Create(RemoteParams) -> ();
        "remote.connect" => Connect(RemoteParams) -> ();
        "remote.facts" => Facts(Nothing) -> RemoteFacts;
        /// The sandbox keeps its number, since a closed one still answers for its machine.
        "remote.close" => Close(Nothing) -> ();
        /// Checks the options of `provider()`, and keeps them under the request's number for the methods of `provider`.
        "remote.openProvider" => OpenProvider(Unchecked) -> ();
        "remote.listLeases" => ListLeases(Unchecked) -> Vec<WireLease>;
        "remote.reapLeases" => ReapLeases(Unchecked) -> Vec<ReapReport>;

        /// Gives the number that the other methods of a terminal take.
        "terminal.open" => OpenTerminal(TerminalSize) -> u32;
        /// Gives the next output, or the exit code and no bytes.
        "terminal.read" => ReadTerminal(u32) -> Attached<Option<i32>, [Bytes; 1]>;
        "terminal.write" => WriteTerminal(u32) -> ();
        "terminal.resize" => ResizeTerminal(ResizeParams) -> ();
        "terminal.close" => CloseTerminal(u32) -> ();
    }
}

methods! {
    /// The control of a remote sandbox's machine. From `Connection` on, only some services have them.
    pub enum MachineCall {
        "machine.start" => Start(Nothing) -> ();
        /// Logs in, which finds the working directory.
        "machine.reach" => Reach(Nothing) -> ();
        "machine.info" => Info(Nothing) -> WireInfo;
        /// Takes seconds.
        "machine.extend" => Extend(u64) -> Extended;
        "machine.pause" => Pause(Nothing) -> ();
        "machine.resume" => Resume(Unchecked) -> WireInfo;
        "machine.expose" => Expose(u16) -> ExposedPort;
        "machine.detach" => Detach(Nothing) -> Detached;
        "machine.release" => Release(Unchecked) -> ReleaseResult;

        "machine.connection" => Connection(Nothing) -> EnvdConnection;
        /// Takes the experiment's id.
        "machine.attach" => Attach(String) -> Details;
        "machine.runs" => Runs(Nothing) -> RunList;
        "machine.transcript" => Transcript(Unchecked) -> Details;
        "machine.runBackground" => RunBackground(BackgroundParams) -> ExecutionDetails;
        "machine.executions" => Executions(Nothing) -> ExecutionList;
        "machine.execution" => Execution(Identified) -> Details;
        "machine.cancelExecution" => CancelExecution(String) -> ();
        "machine.tunnels" => Tunnels(Nothing) -> Undocumented;
        "machine.unexpose" => Unexpose(u16) -> ();
        "machine.finish" => Finish(FinishParams) -> ();
    }
}

methods! {
    /// What an account has at a service. Each service has only some of these.
    pub enum ProviderCall {
        "provider.list" => List(Unchecked) -> Listing<WireInfo>;
        "provider.images" => Images(Nothing) -> Listing<MachineImage>;
        "provider.hardware" => Hardware(Unchecked) -> Listing<HardwareOffer>;
        "provider.templates" => Templates(Unchecked) -> Listing<TemplateDetails>;
        "provider.template" => Template(String) -> TemplateDetails;
        "provider.createTemplate" => CreateTemplate(Unchecked) -> TemplateBuild;
        "provider.updateTemplate" => UpdateTemplate(Identified) -> TemplateBuild;
        "provider.deleteTemplate" => DeleteTemplate(Identified) -> ();
        "provider.buildStatus" => BuildStatus(BuildParams) -> TemplateBuild;
        "provider.uploadFile" => UploadFile(UploadParams) -> StoredFile;
        "provider.file" => File(String) -> StoredFile;
        "provider.projects" => Projects(Nothing) -> Listing<ProjectDetails>;
        "provider.recommend" => Recommend(Unchecked) -> Details;
        "provider.usage" => Usage(Nothing) -> Details;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(method: &str, json: &str) -> String {
        Call::parse(method, json).unwrap().err().map(|error| error.to_string()).unwrap_or_default()
    }

    #[test]
    fn a_field_that_is_misspelt_or_a_limit_that_is_missing_is_refused() {
        assert_eq!(refusal("exec", r#"{"script":"","timeoutMs":1,"maxOutputBytes":"none"}"#), "");
        assert!(refusal("exec", r#"{"script":"","timeoutMs":1}"#).contains("missing field `maxOutputBytes`"));
        assert!(refusal("jobs.start", r#"{"exec":{"timeout":1}}"#).contains("unknown field `timeout`"));
        assert!(refusal("sandbox.openLocal", r#"{"network":{"deny":[]}}"#).contains("unknown field `deny`"));
        assert!(refusal("sandbox.close", r#"{"force":true}"#).contains("unknown field `force`"));
    }
}
