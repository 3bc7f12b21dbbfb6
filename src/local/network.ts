import * as check from "../check";

export const network = check.switchOr(
  check.options({
    allow: check.listOf(check.string),
    methods: check.listOf(check.string),
    headers: check.entriesOf(check.entriesOf(check.string)),
    proxy: check.string,
  }),
);
