// Plain C for the host: structs by value, a field that x86-64 aligns more than the device, tables and bit-fields.
#include <assert.h>
#include <stdint.h>
#include <string.h>

unsigned long get_global_id(unsigned) __asm__("_Z13get_global_idj");

typedef struct { uint8_t bytes[64]; uint32_t words[32]; uint64_t longs[8]; } Input;
typedef struct { char tag; __int128 amount; short branch; } Account;
typedef struct { unsigned low : 3; int middle : 11; unsigned long high : 37; } Bits;
typedef struct Ring { const struct Ring *next; const char *name; } Ring;

static const Account opening[3] = {{'a', (__int128)5 << 70, 1}, {'b', -9, 2}, {'c', 77, 3}};
static const char letters[] = "abcdefgh";
static const Ring ring[3] = {{&ring[2], letters + 3}, {&ring[0], "x"}, {&ring[1], letters}};

static int ascending(uint32_t a, uint32_t b) { return a < b; }
static int by_low_byte(uint32_t a, uint32_t b) { return (uint8_t)a < (uint8_t)b; }
static int (*const orders[])(uint32_t, uint32_t) = {ascending, by_low_byte};

__attribute__((noinline)) static Account deposit(Account account, uint64_t amount) {
  account.amount += (__int128)amount * account.branch;
  return account;
}

__attribute__((noinline)) static void sort(uint32_t *items, int count, int (*before)(uint32_t, uint32_t)) {
  assert(count <= 32);
  for (int i = 1; i < count; i++)
    for (int j = i; j > 0 && before(items[j], items[j - 1]); j--) {
      uint32_t moved = items[j];
      items[j] = items[j - 1];
      items[j - 1] = moved;
    }
}

static const char *day(unsigned number) {
  switch (number % 5) {
  case 0: return "monday";
  case 1: return "tuesday";
  case 2: return "wednesday";
  case 3: return "thursday";
  default: return "friday";
  }
}

void k_main(const Input *inputs, uint64_t (*outputs)[64]) {
  const Input *in = &inputs[get_global_id(0)];
  uint64_t *out = outputs[get_global_id(0)];

  Account *accounts = (Account *)out;
  for (int i = 0; i < 3; i++) {
    Account account = deposit(opening[(i + in->bytes[0]) % 3], in->longs[i]);
    accounts[i].tag = account.tag;
    accounts[i].amount = deposit(accounts[i], 0).amount + account.amount;
    accounts[i].branch = account.branch;
  }
  out += 3 * sizeof(Account) / 8;

  Bits bits;
  memcpy(&bits, in->bytes + 3, sizeof bits);
  bits.middle += bits.low;
  *out++ = bits.high + bits.middle;
  const Ring *at = ring;
  for (int steps = in->bytes[1] % 7; steps > 0; steps--) at = at->next;
  *out++ = at->name[0] + strlen(at->name) + strlen(day(in->bytes[4]));

  uint32_t words[32];
  memcpy(words, in->words, sizeof words);
  sort(words, 32, orders[in->bytes[2] % 2]);
  memcpy(out, words, sizeof words);
}
