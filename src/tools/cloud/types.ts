import type { Awaitable, ProviderOptions } from "../../types";

export interface CloudOptions {
  /** The service, its credentials and your caps. Unless set, `maxMachines` is 4 and `maxLifetimeSeconds` 14,400. */
  provider: ProviderOptions;
  /** More options of `createSandbox`, for every machine. A template or a size that is set here is not the model's to choose. */
  machine?: Record<string, unknown>;
  /** Asks a person. Only `true` allows. Without it, the model has no tool to expose a port or delete a template. */
  consent?: (request: ConsentRequest, context: { signal?: AbortSignal }) => Awaitable<boolean>;
  /** A host folder for files in transit, and for outputs that cannot reach the workspace. The default is the temporary one. */
  saveDir?: string;
  /** For one file or tree, and for one run's logs. The default is 1 GiB. */
  maxTransferBytes?: number;
}

export type ConsentRequest =
  { action: "expose"; machine: string; port: number } | { action: "delete_template"; template: string };

/** The machines that one model rents. Pass it to `createToolkit` as `cloud`. */
export interface Cloud extends AsyncDisposable {
  /**
   * Stops the runs, saves each machine's outputs under `saveDir` and releases it. It gives the folders that it filled.
   * If a pull fails, that machine stays and this rejects; call it again, or leave the machine to `reapLeases()`.
   */
  close(): Promise<{ machine: string; folder: string }[]>;
}
