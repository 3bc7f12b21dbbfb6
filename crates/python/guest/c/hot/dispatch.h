/* For ceval.c. WebAssembly has no computed goto, so each instruction would go back to one loop head, which checks the
 * epoch, and from there through one table. These macros take the commonest instructions past both.
 *
 * They only ever jump forward. A jump back would be another loop, with its own check. */

/* Only one value, `instruction`, crosses the loop head: the engine keeps each that does in memory. */
#undef DISPATCH
#define DISPATCH() \
  { instruction = next_instr->cache; goto dispatch_opcode; }
#undef DISPATCH_GOTO
#define DISPATCH_GOTO() \
  { instruction = opcode | (uint64_t)(unsigned)oparg << 8; goto dispatch_opcode; }

/* The general instructions look at `opcode` only to see whether they are instrumented. So it need not be kept. */
#undef DEOPT_IF
#define DEOPT_IF(condition, general) \
  if (condition) { opcode = general; GO_TO_INSTRUCTION(general); }

/* Goes straight to the next instruction's code if it is `likely`. */
#define EXPECT(likely) \
  if (next_instr->op.code == likely) { opcode = likely; oparg = next_instr->op.arg; goto TARGET_##likely; }

#define PUSH_NEW(value) (*stack_pointer++ = Py_NewRef(value))
#define ON_THE_WAY(op, action)          \
  if ((uint8_t)instruction == op) {     \
    size_t argument = instruction >> 8; \
    frame->instr_ptr = next_instr++;    \
    action;                             \
    instruction = next_instr->cache;    \
  }

/* At the loop head. Loads of locals and constants are about a third of all instructions. */
#define DECODE()                                                                                          \
  ON_THE_WAY(LOAD_FAST_LOAD_FAST, (PUSH_NEW(GETLOCAL(argument >> 4)), PUSH_NEW(GETLOCAL(argument & 15)))) \
  ON_THE_WAY(LOAD_FAST, PUSH_NEW(GETLOCAL(argument)))                                                     \
  ON_THE_WAY(LOAD_CONST, PUSH_NEW(GETITEM(FRAME_CO_CONSTS, argument)))                                    \
  opcode = instruction;                                                                                   \
  oparg = instruction >> 8;
