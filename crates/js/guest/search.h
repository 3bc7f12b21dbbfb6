/* Where a regular expression is tried. It is included just before `lre_exec`.
 *
 * QuickJS puts `.*?` before each pattern, and so interprets several instructions at each place of the text, even for
 * `/^#!/`. This reads from the bytecode what a match can begin with, and tries only there. */

enum { SEARCH_LOOP_BYTES = 5 + 1 + 5, MOST_STEPS = 64 };

/* It may hold more than can begin a match, but never less. */
struct beginnings {
  uint64_t latin[4];
  bool wide, text_start;
  int steps;
};

static void add_beginnings(struct beginnings *found, uint32_t low, uint32_t high) {
  if (high > 0xff) found->wide = true, high = 0xff;
  for (; low <= high; low = (low | 63) + 1) {
    uint64_t up_to_high = high > (low | 63) ? ~0ull : ~0ull >> (63 - high % 64);
    found->latin[low / 64] |= ~0ull << low % 64 & up_to_high;
  }
}

/* Follows each way from `pc` to the first character that it takes. Fails if one is too long or too clever. */
static bool find_beginnings(struct beginnings *found, const uint8_t *pc) {
  for (; found->steps++ < MOST_STEPS; pc += reopcode_info[*pc].size) {
    switch (*pc) {
      case REOP_char: return add_beginnings(found, get_u16(pc + 1), get_u16(pc + 1)), true;
      case REOP_char_i: {
        uint32_t letter = get_u16(pc + 1);
        if (letter > 0x7f) return false;
        add_beginnings(found, letter, letter), add_beginnings(found, letter ^ 0x20, letter ^ 0x20);
        /* The Kelvin sign is a K. */
        return found->wide = true;
      }
      case REOP_char32: return found->wide = true;
      case REOP_space:
        add_beginnings(found, '\t', '\r'), add_beginnings(found, ' ', ' '), add_beginnings(found, 0xa0, 0xa0);
        return found->wide = true;
      case REOP_range:
        /* The ranges are in order, and a class of letters has hundreds. */
        for (const uint8_t *range = pc + 3, *end = range + 4 * get_u16(pc + 1); range < end; range += 4) {
          add_beginnings(found, get_u16(range), get_u16(range + 2));
          if (get_u16(range + 2) > 0xff) break;
        }
        return true;
      case REOP_line_start: return found->text_start = true;
      case REOP_split_goto_first:
      case REOP_split_next_first:
        if (!find_beginnings(found, pc + 5 + (int32_t)get_u32(pc + 1))) return false;
        break;
      /* These take no character. */
      case REOP_save_start:
      case REOP_save_end:
      case REOP_save_reset:
      case REOP_set_i32:
      case REOP_line_start_m:
      case REOP_word_boundary:
      case REOP_word_boundary_i:
      case REOP_not_word_boundary:
      case REOP_not_word_boundary_i: break;
      default: return false;
    }
  }
  return false;
}

/* As `lre_exec_backtrack`, for a pattern that is not sticky. */
static intptr_t search(REExecContext *s, uint8_t **capture, const uint8_t *pc, const uint8_t *cptr) {
  const uint8_t *pattern = pc + SEARCH_LOOP_BYTES, *end = s->cbuf_end;
  struct beginnings found = {};
  if (!find_beginnings(&found, pattern)) return lre_exec_backtrack(s, capture, pc, cptr);
  bool only_at_start = !(found.wide || found.latin[0] | found.latin[1] | found.latin[2] | found.latin[3]);
  bool is_due = found.text_start && cptr == s->cbuf;
  for (int type = s->cbuf_type; is_due || (cptr < end && !only_at_start); is_due = false) {
    const uint8_t *place = cptr;
    if (cptr < end) {
      uint32_t c;
      GET_CHAR(c, cptr, end, type);
      is_due |= c > 0xff ? found.wide : found.latin[c / 64] >> c % 64 & 1;
    }
    if (!is_due) continue;
    intptr_t result = lre_exec_backtrack(s, capture, pattern, place);
    if (result) return result;
    memset(capture, 0, 2 * s->capture_count * sizeof *capture);
  }
  return 0;
}
