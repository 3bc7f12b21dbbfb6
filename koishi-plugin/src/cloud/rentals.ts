// The machines that the channels' models rent, in a ledger of this plugin's own.
import { join } from "node:path";
import {
  connectSandbox,
  type Lease,
  type Logger,
  listLeases,
  type ProviderOptions,
  type ReleaseResult,
  reapLeases,
} from "sunaba";
import { type Cloud, createCloud } from "sunaba/tools";
import { describeError } from "../messages";
import { type CloudSettings, machineOptions, providerOptions } from "./settings";

export class Rentals {
  private readonly clouds = new Map<string, Cloud>();
  private readonly access: ProviderOptions;

  constructor(
    private readonly settings: CloudSettings,
    private readonly folder: string,
    private readonly maxTransferBytes: number,
    private readonly log: Logger,
  ) {
    this.access = providerOptions(settings, folder);
  }

  /** One workspace's machines, which outlast its sandbox. With wrong settings it has none, and works on. */
  cloudOf(workspace: string): Cloud | undefined {
    try {
      const { access: provider, maxTransferBytes } = this;
      const options = { provider, machine: machineOptions(this.settings), maxTransferBytes };
      const cloud = this.clouds.get(workspace) ?? createCloud({ ...options, saveDir: join(this.folder, "saved") });
      this.clouds.set(workspace, cloud);
      return cloud;
    } catch (error) {
      this.log.error?.(`no cloud machine can be rented: ${describeError(error)}`, {});
      return undefined;
    }
  }

  leases(): Promise<Lease[]> {
    return listLeases({ stateDir: this.folder });
  }

  /** Gives nothing for a machine that this plugin did not rent, whatever else the account has. */
  async release(id: string, confirm: boolean): Promise<ReleaseResult | undefined> {
    const { backend } = this.access;
    if (!(await this.leases()).some((lease) => lease.id === id && lease.backend === backend)) return undefined;
    const box = await connectSandbox({ ...this.access, id, lazy: true });
    try {
      return await box.release({ confirm });
    } finally {
      await box.close();
    }
  }

  /** Ends the machines of an earlier run of the bot. It logs, and never rejects. */
  async reap(): Promise<void> {
    try {
      for (const report of await reapLeases({ stateDir: this.folder, providers: [this.access] })) {
        const { id = report.lease, outcome, kept, reason } = report;
        const saved = kept.length > 0 && `its outputs are in ${join(this.folder, "saved")}`;
        this.log.warn?.(
          [`the cloud machine ${id} had no owner: ${outcome}`, saved, reason].filter(Boolean).join("; "),
          {},
        );
      }
    } catch (error) {
      this.log.error?.(`cloud machines could not be reaped: ${describeError(error)}`, {});
    }
  }

  /** Saves the outputs of every machine and releases it. It logs, and never rejects. */
  async close(): Promise<void> {
    const closeOne = async ([workspace, cloud]: [string, Cloud]) => {
      try {
        for (const { machine, folder } of await cloud.close()) {
          this.log.warn?.(`${workspace}: the outputs of the cloud machine ${machine} are in ${folder}`, {});
        }
      } catch (error) {
        this.log.error?.(`${workspace}: ${describeError(error)}`, {});
      }
    };
    await Promise.all([...this.clouds].map(closeOne));
  }
}
