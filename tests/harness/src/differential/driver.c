// Runs kernels on the host: driver WORK_ITEMS GROUP_SIZE WORDS KERNEL...
//
// It reads `input` from standard input. For each kernel it writes a word that is 1 if the kernel ended, then `out`.
// The work-items of a group are coroutines, which take turns at barriers. Groups run one after another.

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

enum { STACK_BYTES = 1 << 18, MOST_BLOCKS_PER_ITEM = 20000 };

static size_t work_items, group_size, group, item, blocks;
static uint64_t *input, *out;
static void (*kernel)(const uint64_t *, uint64_t *);
static ucontext_t scheduler;
static struct { ucontext_t context; int has_ended; char stack[STACK_BYTES]; } *items;

size_t _Z13get_global_idj(unsigned axis) { return axis ? 0 : group * group_size + item; }
size_t _Z12get_local_idj(unsigned axis) { return axis ? 0 : item; }
size_t _Z12get_group_idj(unsigned axis) { return axis ? 0 : group; }
size_t _Z14get_local_sizej(unsigned axis) { return axis ? 1 : group_size; }
size_t _Z15get_global_sizej(unsigned axis) { return axis ? 1 : work_items; }
size_t _Z14get_num_groupsj(unsigned axis) { return axis ? 1 : work_items / group_size; }
void _Z7barrierj(unsigned flags) { swapcontext(&items[item].context, &scheduler); }

// The last work-item to arrive puts the sum aside, and all have read it before the next one is complete.
unsigned _Z21work_group_reduce_addj(unsigned value) {
  static unsigned running, arrived, sum;
  running += value;
  if (++arrived == group_size)
    sum = running, running = arrived = 0;
  _Z7barrierj(0);
  return sum;
}

// Each work-item is a sub-group of its own.
unsigned _Z18get_sub_group_sizev(void) { return 1; }
unsigned _Z20sub_group_reduce_addj(unsigned value) { return value; }

// Rust's panics are linked to this.
void end_work_item(void) {
  items[item].has_ended = 1;
  setcontext(&scheduler);
}

// C calls this in each basic block. Unlike a timer, it drops the same programs on every machine.
void __sanitizer_cov_trace_pc(void) {
  if (++blocks > MOST_BLOCKS_PER_ITEM * work_items)
    _exit(1);
}

static void start(void) {
  kernel(input, out);
  end_work_item();
}

static void run_group(void) {
  for (item = 0; item < group_size; item++) {
    ucontext_t *context = &items[item].context;
    getcontext(context);
    context->uc_stack = (stack_t){.ss_sp = items[item].stack, .ss_size = STACK_BYTES};
    makecontext(context, start, 0);
    items[item].has_ended = 0;
  }
  for (size_t running = group_size; running;)
    for (item = 0; item < group_size; item++)
      if (!items[item].has_ended) {
        swapcontext(&scheduler, &items[item].context);
        running -= items[item].has_ended;
      }
}

int main(int count, char **arguments) {
  work_items = atol(arguments[1]), group_size = atol(arguments[2]);
  size_t words = atol(arguments[3]);
  items = calloc(group_size, sizeof *items);
  input = calloc(words, 8);
  out = mmap(0, words * 8, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (fread(input, 8, words, stdin) != words)
    return 1;
  for (int next = 4; next < count; next++) {
    if (!(kernel = dlsym(RTLD_DEFAULT, arguments[next])))
      return 1;
    memset(out, 0, words * 8);
    if (!fork()) {
      setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = 1}, 0);
      for (group = 0; group * group_size < work_items; group++)
        run_group();
      _exit(0);
    }
    int status;
    wait(&status);
    fwrite(&(uint64_t){status == 0}, 8, 1, stdout);
    fwrite(out, 8, words, stdout);
  }
}
