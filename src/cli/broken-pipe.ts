// How the command line ends when nobody reads its output any more.
export const SIGPIPE_STATUS = 141;

/** Windows may call it the end of the file. */
export function isBrokenPipe(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === "EPIPE" || code === "EOF";
}
