/* Known work for any Python to call through ctypes. Each function does n flop. */
#include <pthread.h>
#include <semaphore.h>

void add(long n);
void multiply(long n);
void add_in_team(long n);
void add_in_thread(long n);
void add_around(void (*callback)(long n), long n);
void add_later(long n);
void await_later(void);

static volatile double one = 1, result;

__attribute__((noinline)) void add(long n)
{
    double sum = 0, step = one;
    for (long i = 0; i < n; i++)
        sum += step;
    result = sum;
}

void multiply(long n)
{
    double product = 1;
    for (long i = 0; i < n; i++)
        product *= one;
    result = product;
}

void add_in_team(long n)
{
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 2; i++)
        add(n / 2);
}

static void *add_as_thread(void *n)
{
    add(*(long *)n);
    return 0;
}

void add_in_thread(long n)
{
    pthread_t thread;
    if (pthread_create(&thread, 0, add_as_thread, &n) == 0)
        pthread_join(thread, 0);
}

void add_around(void (*callback)(long n), long n)
{
    add(n / 2);
    callback(n);
    add(n - n / 2);
}

static pthread_t later;
static sem_t awaited;
static long later_count;

static void *add_once_awaited(void *unused)
{
    while (sem_wait(&awaited) != 0)
        continue;
    add(later_count);
    return unused;
}

/* Its work is done during the call of await_later. */
void add_later(long n)
{
    later_count = n;
    sem_init(&awaited, 0, 0);
    pthread_create(&later, 0, add_once_awaited, 0);
}

void await_later(void)
{
    sem_post(&awaited);
    pthread_join(later, 0);
}
