#include <stdatomic.h>
unsigned long _Z12get_local_idj(unsigned);

// These hang.

void k_exchange(atomic_int *lock, int *total) {
  int free = 0;
  while (!atomic_compare_exchange_weak(lock, &free, 1)) free = 0;
  ++*total;
  atomic_store(lock, 0);
}

void k_test_and_set(atomic_int *locks, int *totals, int n) {
  for (int i = 0; i < n; i++) {
    while (atomic_fetch_or(&locks[i], 1));
    totals[i]++;
    atomic_fetch_and(&locks[i], 0);
  }
}

void k_look_first(atomic_int *lock, int *total) {
  do {
    while (atomic_load(lock));
  } while (atomic_exchange(lock, 1));
  ++*total;
  atomic_store(lock, 0);
}

void k_ticket(atomic_int *next, atomic_int *serving, int *total) {
  int mine = atomic_fetch_add(next, 1);
  while (atomic_load(serving) != mine);
  ++*total;
  atomic_fetch_add(serving, 1);
}

__attribute__((noinline)) static void take(atomic_int *lock) { while (atomic_exchange(lock, 1)); }

void k_helper(atomic_int *lock, int *total) {
  take(lock);
  ++*total;
  atomic_store(lock, 0);
}

// These do not.

void k_retry(atomic_int *product) {
  int old = atomic_load(product);
  while (!atomic_compare_exchange_weak(product, &old, old * 3));
  atomic_fetch_add(product, 1);
}

void k_insert(atomic_int *table, int key) {
  for (int at = key, empty = 0; !atomic_compare_exchange_strong(&table[at & 255], &empty, key); at++) empty = 0;
  atomic_fetch_add(table, 1);
}

void k_one_work_item(atomic_int *lock, int *total) {
  if (_Z12get_local_idj(0) == 0) {
    while (atomic_exchange(lock, 1));
    ++*total;
    atomic_store(lock, 0);
  }
}

void k_inside(atomic_int *lock, int *total) {
  for (volatile int done = 0; !done;)
    if (!atomic_exchange(lock, 1)) {
      ++*total;
      atomic_store(lock, 0);
      done = 1;
    }
}
