// Compiled, never run: each adapter must fit the type that its framework declares.
import type { HarnessV1SandboxProvider } from "@ai-sdk/harness";
import type * as pi from "@earendil-works/pi-coding-agent";
import type { WorkspaceFilesystem, WorkspaceSandbox } from "@mastra/core/workspace";
import type { SandboxClient } from "@openai/agents-core/sandbox";
import type { Experimental_SandboxSession, ToolSet } from "ai";
import type { IFileSystem } from "just-bash";
import type { Sandbox } from "sunaba";
import { toAiSdkSandbox, toAiSdkTools, toHarnessProvider } from "sunaba/ai-sdk";
import { Bash } from "sunaba/just-bash";
import { toMastraWorkspace } from "sunaba/mastra";
import { toOpenAiSandboxClient } from "sunaba/openai-agents";
import { toPiOperations } from "sunaba/pi";
import { createToolkit } from "sunaba/tools";

declare const box: Sandbox;

toAiSdkSandbox(box) satisfies Experimental_SandboxSession;
toHarnessProvider(box) satisfies HarnessV1SandboxProvider;
toOpenAiSandboxClient(box) satisfies SandboxClient;
toMastraWorkspace(box) satisfies { sandbox: WorkspaceSandbox; filesystem: WorkspaceFilesystem };
toPiOperations(box) satisfies pi.BashOperations & pi.ReadOperations & pi.WriteOperations & pi.EditOperations;
toPiOperations(box) satisfies pi.LsOperations & pi.FindOperations;
new Bash().fs satisfies Omit<IFileSystem, "readFileBytes">;

const kit = await createToolkit(box, { prefix: "my_" });
toAiSdkTools(kit) satisfies ToolSet;
(await kit.tools.my_bash.execute({ command: ":" })).exitCode satisfies number;
