// The remote backends, each with its stand-in.
import { Delta } from "./delta.mjs";
import { Bailian, E2b } from "./e2b.mjs";
import { unavailable } from "./machine.mjs";
import { Merv } from "./merv.mjs";
import { unavailable as noSshd, Sshd } from "./sshd.mjs";

export const RENTED = [
  { name: "e2b", Service: E2b, skip: unavailable },
  { name: "bailian", Service: Bailian, skip: unavailable },
  { name: "delta", Service: Delta, skip: unavailable },
  { name: "merv", Service: Merv, skip: noSshd },
];

export const REMOTE = [{ name: "ssh", Service: Sshd, skip: noSshd }, ...RENTED];

// Whatever the tests leave out must not come from the account of whoever runs them.
for (const name of Object.keys(process.env)) {
  if (/^(E2B_|DASHSCOPE_|BAILIAN_|DELTA_INFRA_|MERV_)/.test(name)) delete process.env[name];
}

/** Starts a stand-in that stops with the test `t`. */
export async function serve(t, Service, settings = {}) {
  const service = await Object.assign(new Service(), settings).start();
  t.after(() => service.stop());
  return service;
}

/** A fault that takes `action` the next `times` times that `step` comes with details that `matches`. */
export function faultAt(step, action, { times = 1, matches = () => true } = {}) {
  let left = times;
  return (name, details) => (name === step && matches(details) && left-- > 0 ? action : undefined);
}
