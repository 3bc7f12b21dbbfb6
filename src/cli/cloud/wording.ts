// The library's errors name its options. A command line has flags and variables in their place.
import { SunabaError } from "../../errors";

const REWORDINGS: [RegExp, string][] = [
  [/Pass `\w+`(?: or `\w+`,)? or set /, "Set "],
  [/Pass the text of the private key's file.*/, "Check --identity, and set SUNABA_SSH_PASSPHRASE if the key has one."],
  [/provider\(\)\.projects\(\) lists them/, "Leave it out to see them listed"],
  [/provider\(\)\.templates\(\)/, "`sunaba cloud templates`"],
  [/createTemplate\(\)/, "`sunaba cloud templates create`"],
  [/[`']hostKey[`']/, "--host-key"],
  [/[`']projectId[`']/, "--project"],
  [/[`']instanceType[`']/, "--instance-type"],
  [/(?<=needs )'template'/, "--template"],
];

const reword = (text: string): string => REWORDINGS.reduce((text, [from, to]) => text.replace(from, to), text);

export function forCommandLine({ type, message, hint, code, cause }: SunabaError): SunabaError {
  return new SunabaError(type, reword(message), { hint: reword(hint), code, cause });
}
