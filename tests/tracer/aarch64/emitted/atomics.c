/* Atomic operations of every size, as a compiler makes them of exclusive loads and stores. This is
 * compiled several times, each with another NAME, and needs no header. */

#define RELAXED __ATOMIC_RELAXED
#define ORDERED __ATOMIC_SEQ_CST

#define UPDATE(type)                                                                   \
    do {                                                                               \
        static type shared;                                                            \
        type seen = __atomic_fetch_add(&shared, 3, RELAXED), wrong = seen;             \
        __atomic_fetch_nand(&shared, round, ORDERED);                                  \
        __atomic_exchange_n(&shared, seen + 1, __ATOMIC_ACQUIRE);                      \
        sum += __atomic_compare_exchange_n(&shared, &wrong, 0, 0, ORDERED, RELAXED);   \
        while (!__atomic_compare_exchange_n(&shared, &seen, 5, 1, ORDERED, RELAXED)) { \
        }                                                                              \
        sum += __sync_val_compare_and_swap(&shared, 5, round);                         \
        sum += __sync_fetch_and_or(&shared, 8);                                        \
        shared = 0;                                                                    \
    } while (0)

/* Only clang's built-ins keep the addition between the load and the store. Without
 * optimization it would spill there itself. */
static void add_atomically(double *total, double term)
{
#if defined __clang__ && defined __OPTIMIZE__
    while (__builtin_arm_stlex(__builtin_arm_ldaex(total) + term, total)) {
    }
#else
    double seen = *total, next;
    do
        next = seen + term;
    while (!__atomic_compare_exchange(total, &seen, &next, 0, ORDERED, RELAXED));
#endif
}

long NAME(int rounds, double *total);

long NAME(int rounds, double *total)
{
    long sum = 0;
    for (int round = 0; round < rounds; round++) {
        UPDATE(unsigned char);
        UPDATE(unsigned short);
        UPDATE(unsigned);
        UPDATE(unsigned long);
        static unsigned __int128 pair;
        sum += __sync_bool_compare_and_swap(&pair, round, 1);
        sum += (long)__sync_val_compare_and_swap(&pair, 1, 0);
    }
    /* A loop that a translator may count in registers. */
    for (int round = 0; round < rounds; round++)
        add_atomically(total, 0.5);
    return sum;
}
