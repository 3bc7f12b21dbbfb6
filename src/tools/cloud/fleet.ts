// The machines of one `createCloud`. A model can name no others, whatever else the account has.
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import * as check from "../../check";
import { createSandbox } from "../../create";
import { messageOf, SunabaError } from "../../errors";
import { type AnyProvider, provider } from "../../remote/provider";
import type { Remote } from "../../remote/sandbox";
import type { Fields, Schema } from "../types";
import { choicesFor } from "./choices";
import { Courier, relativePath } from "./copy";
import { keepIn, Machine } from "./machine";
import type { Cloud, CloudOptions, ConsentRequest } from "./types";

const DEFAULT_MAX_MACHINES = 4;
const DEFAULT_MAX_LIFETIME_SECONDS = 4 * 3600;
const DEFAULT_MAX_TRANSFER_BYTES = 2 ** 30;
/** Options of `createSandbox` that are set here or belong under `provider`. */
const RESERVED = ["backend", "caps", "stateDir", "keep", "lazy", "lifetimeSeconds"];

const cloudOptions = check.options({
  provider: check.object,
  machine: check.object,
  consent: check.callable<NonNullable<CloudOptions["consent"]>>,
  saveDir: check.string,
  maxTransferBytes: check.limit,
});

interface Order {
  /** The model's input, of which only the open choices are read. */
  input: object;
  outputs: string[];
  lifetimeSeconds: number;
}

export class Fleet implements Cloud {
  readonly service: AnyProvider;
  readonly choices: Record<string, Schema>;
  readonly courier: Courier;
  readonly maxLifetimeSeconds: number;
  readonly #options: Fields;
  readonly #consent: CloudOptions["consent"];
  readonly #machines = new Map<string, Machine>();
  readonly #work = new Map<AbortController, Promise<unknown>>();
  #closed = false;

  constructor(options: unknown) {
    const { machine = {}, consent, saveDir = tmpdir(), ...rest } = cloudOptions(options, "options");
    const given = check.object(rest.provider, "options.provider");
    const reserved = RESERVED.find((name) => machine[name] !== undefined);
    if (reserved) throw check.invalid(`options.machine cannot set "${reserved}"`, "Limits go in provider.caps.");
    const caps = check.object(given.caps ?? {}, "options.provider.caps");
    const { maxMachines = DEFAULT_MAX_MACHINES, maxLifetimeSeconds = DEFAULT_MAX_LIFETIME_SECONDS } = caps;
    const access = { ...given, caps: { ...caps, maxMachines, maxLifetimeSeconds } };
    this.service = provider(access);
    this.choices = choicesFor(this.service.backend, machine);
    this.courier = new Courier(resolve(saveDir), rest.maxTransferBytes ?? DEFAULT_MAX_TRANSFER_BYTES);
    this.maxLifetimeSeconds = maxLifetimeSeconds as number;
    this.#options = { ...machine, ...access };
    this.#consent = consent;
  }

  get canAsk(): boolean {
    return this.#consent !== undefined;
  }

  get machines(): Machine[] {
    return [...this.#machines.values()];
  }

  get(id: string): Machine {
    const machine = this.#machines.get(id);
    if (machine) return machine;
    const ids = [...this.#machines.keys()].join(", ") || "none";
    throw new SunabaError("not_found", `you have no machine ${JSON.stringify(id)}. Yours are: ${ids}`);
  }

  async requireConsent(request: ConsentRequest, signal?: AbortSignal): Promise<void> {
    const answer = await this.#consent?.(request, { signal });
    signal?.throwIfAborted();
    if (answer !== true) throw new SunabaError("permission", "the user did not allow this. Do not ask again");
  }

  /** Runs work that rents or releases. `close()` aborts it, and waits for it to tidy up. */
  async supervise<T>(signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.#closed) throw check.invalid("no more machines can be used: this cloud has been closed");
    const controller = new AbortController();
    const abort = () => controller.abort();
    signal?.addEventListener("abort", abort);
    const done = work(controller.signal);
    this.#work.set(controller, done);
    try {
      return await done;
    } finally {
      this.#work.delete(controller);
      signal?.removeEventListener("abort", abort);
    }
  }

  async rent({ input, outputs, lifetimeSeconds }: Order, signal: AbortSignal): Promise<Machine> {
    const paths = [...new Set(outputs.map(relativePath))];
    const chosen = Object.fromEntries(Object.entries(input).filter(([name]) => Object.hasOwn(this.choices, name)));
    const folder = await this.courier.folder();
    const keep = keepIn(folder, paths);
    const options = { ...this.#options, ...chosen, lifetimeSeconds, keep, lazy: true };
    let box: Remote | undefined;
    // A release ends the wait for a machine that is still starting. If it fails, the ledger has the lease.
    const giveUp = async () => void (await box?.release({ confirm: true }).catch(() => undefined));
    signal.addEventListener("abort", giveUp);
    try {
      box = (await createSandbox(options)) as Remote;
      signal.throwIfAborted();
      await box.start();
      signal.throwIfAborted();
    } catch (error) {
      await giveUp();
      await this.courier.drop(folder);
      throw error;
    } finally {
      signal.removeEventListener("abort", giveUp);
    }
    const machine = new Machine(box, folder, keep, this.courier);
    this.#machines.set(box.id, machine);
    return machine;
  }

  /** Destroys it, whatever is on it. It stays listed until the service has confirmed that. */
  async release(machine: Machine, { keepSaved = false } = {}): Promise<void> {
    const { id } = machine.box;
    if (!(await machine.box.release({ confirm: true })).released) {
      throw new SunabaError("api", `the service has not confirmed the release of ${id}, which may still be billed`);
    }
    this.#machines.delete(id);
    if (!keepSaved) await this.courier.drop(machine.folder);
  }

  async close(): Promise<{ machine: string; folder: string }[]> {
    this.#closed = true;
    for (const controller of this.#work.keys()) controller.abort();
    await Promise.allSettled(this.#work.values());
    const saved: { machine: string; folder: string }[] = [];
    const failures: string[] = [];
    const end = async (machine: Machine) => {
      const keepSaved = await machine.save();
      if (keepSaved) saved.push({ machine: machine.box.id, folder: machine.folder });
      await this.release(machine, { keepSaved });
    };
    await Promise.all(
      this.machines.map((each) => end(each).catch((error) => failures.push(`${each.box.id}: ${messageOf(error)}`))),
    );
    if (failures.length === 0) return saved;
    throw new SunabaError("api", `not every machine was released. ${failures.join("; ")}`, {
      hint: `They run until they expire; close() tries again. What was saved is in ${this.courier.root}.`,
    });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close();
  }
}

/** Lets a toolkit's model rent machines at one service. It checks the provider's options, and sends nothing yet. */
export function createCloud(options: CloudOptions): Cloud {
  return new Fleet(options);
}
