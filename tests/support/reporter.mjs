// Thousands of cases pass, so only failures and skips are shown, then the totals.
import { inspect } from "node:util";

export default async function* report(events) {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for await (const { type, data } of events) {
    const isTest = data.details?.type !== "suite";
    if (type === "test:fail" && data.details.error.failureType !== "subtestsFailed") {
      counts.failed++;
      yield `FAILED ${data.name} (${data.file}:${data.line})\n${inspect(data.details.error.cause ?? data.details.error)}\n\n`;
    } else if (type === "test:pass" && data.skip) {
      counts.skipped++;
      yield `skipped ${data.name}: ${data.skip}\n`;
    } else if (type === "test:pass" && isTest) counts.passed++;
    else if (type === "test:stderr") yield data.message;
  }
  yield `${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped\n`;
}
